export * from './families';
export * from './metrics';
