export * from './row-log';
