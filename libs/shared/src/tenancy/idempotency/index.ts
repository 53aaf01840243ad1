export * from './held-key';
export * from './idempotency.interceptor';
export * from './idempotency-records';
export * from './keyed-request';
