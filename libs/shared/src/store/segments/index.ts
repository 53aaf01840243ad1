export * from './message-hash';
export * from './segment-index';
export * from './segment-sealing';
