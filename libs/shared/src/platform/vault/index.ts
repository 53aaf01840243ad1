export * from './remote-call';
export * from './senders';
export * from './vault-calls';
export * from './vault-senders';
