export * from './directory-tree';
export { directoryKey } from './split-directory';
