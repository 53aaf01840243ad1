export * from './read-audit';
export * from './serve-audit';
