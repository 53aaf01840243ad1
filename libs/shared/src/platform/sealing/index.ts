export * from './data-key';
export * from './lookup-key';
export * from './correct-seal';
export * from './seal';
