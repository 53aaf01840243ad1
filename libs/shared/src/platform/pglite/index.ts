export { makeTemplate, type Template, templatePath } from './data-directory';
export { type EmbeddedPostgres, hasDatabase, openEmbeddedPostgres } from './embedded-postgres';
