export * from './keyring';
export * from './migrations/create-keyring';
export * from './rewrap';
export * from './sealed-columns';
