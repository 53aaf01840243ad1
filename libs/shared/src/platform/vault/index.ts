export * from './remote-call';
export * from './remote-questions';
export * from './senders';
export * from './service-seal';
export * from './vault-questions';
export * from './vault-senders';
