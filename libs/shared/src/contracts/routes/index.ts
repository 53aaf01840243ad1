export * from './encode-request';
export * from './routes';
export * from './sign-in-link';
