export * from './directory-steps';
export * from './sink-copies';
