export * from './control';
export * from './describe';
export * from './expiry';
export * from './registry';
export * from './tables';
