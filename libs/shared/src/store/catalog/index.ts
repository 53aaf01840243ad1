export * from './index-cache';
export * from './segment-catalog';
