export * from './message-index';
export * from './read-facts';
export * from './session-facts';
export * from './session-parts';
export * from './timeline';
