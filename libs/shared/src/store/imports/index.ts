export * from './import-latch';
export * from './open-imports';
