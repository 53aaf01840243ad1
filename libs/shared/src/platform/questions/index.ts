export * from './answers';
export * from './questions';
export * from './service-seal';
