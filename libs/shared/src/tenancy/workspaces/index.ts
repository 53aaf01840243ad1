export * from './authenticate';
export * from './exporter-assignment';
export * from './migrations/add-exporter-assignment';
export * from './migrations/add-sign-ins';
export * from './migrations/create-tenancy';
export * from './token';
export * from './workspace-directory';
