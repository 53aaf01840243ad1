export * from './control';
export * from './expiry';
export * from './registry';
export * from './tables';
