export * from './aggregate';
export * from './event-store';
