export * from './bytea-array';
export * from './connection';
export * from './database';
export * from './lapsed';
export * from './schema-sql';
export * from './server-options';
export * from './uuid';
