export * from './quota-limiter';
export * from './limits';
