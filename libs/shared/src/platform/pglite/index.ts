export { type EmbeddedPostgres, hasDatabase, openEmbeddedPostgres } from './embedded-postgres';
