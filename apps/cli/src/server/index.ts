import 'reflect-metadata';

export type { RunningServer } from './application';
export { startCluster } from './cluster';
export { type EmbeddedOptions, startEmbedded } from './embedded';
export { migrate } from './migrate';
export { markRestored, prepareBackup, prepareRestore, rewrapDataKey } from './upkeep';
