export * from './intake';
export * from './limits';
