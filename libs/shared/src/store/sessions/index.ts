export * from './key-lists';
export * from './message-index';
export * from './read-facts';
export * from './session-facts';
export * from './session-parts';
export * from './session-table';
export * from './timeline';
