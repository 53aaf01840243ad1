export { call, fetchApi } from './client';
export * from './hooks';
export { useMe } from './me';
