export { eventually } from '../../libs/shared/src/platform/row-log/log.fixture';
export * from './client';
export * from './deployment';
export * from './directory';
export * from './laptop';
export * from './transcripts';
