export * from './segment-heads';
export * from './segment-reader';
export * from './table-log';
