export { Egress } from './egress';
export { outboundUrl } from './endpoint';
export type { Network } from './network';
export * from './outbound';
