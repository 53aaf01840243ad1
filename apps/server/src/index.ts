import 'reflect-metadata';

export type { RunningServer } from './application';
export { startCluster } from './cluster';
export { type EmbeddedOptions, startEmbedded } from './embedded';
export { inspectHome } from './home/inspect-home';
export { beginRebuild, replaceVaultKey } from './home/rebuild';
export { migrate } from './migrate';
export { databaseTemplates } from './templates';
export { markRestored, prepareBackup, prepareRestore, rewrapDataKey } from './upkeep';
