export * from './segment-heads';
export * from './segment-reader';
export * from './segment-rewriter';
export * from './segment-writer';
export * from './session-segments';
export * from './table-log';
