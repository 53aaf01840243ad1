export * from './home-files';
export * from './replace-file';
export * from './this-machine';
