import 'reflect-metadata';

export type { RunningServer } from './application';
export { startCluster } from './cluster';
export { type EmbeddedOptions, startEmbedded } from './embedded';
export { inspectHome } from './home/inspect-home';
export { beginRebuild, replaceVaultKey } from './home/rebuild';
export { migrate } from './migrate';
export { markRestored, prepareBackup, prepareRestore, rewrapDataKey } from './upkeep';
