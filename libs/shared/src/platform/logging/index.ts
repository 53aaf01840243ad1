export * from './logger';
export type { EventName } from './entries';
