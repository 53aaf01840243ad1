export * from './data-key';
export * from './lookup-key';
export * from './mend';
export * from './seal';
