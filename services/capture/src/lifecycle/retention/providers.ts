import { LimitStore } from './limit-store';
import { Retention } from './retention';
import { RetentionTask } from './retention-task';
import { RowExpiry } from './row-expiry';
import { RunExpiry } from './run-expiry';
import { Sweepers } from './sweepers';
import { TrustedClock } from './trusted-clock';

export const RETENTION_PROVIDERS = [
  LimitStore,
  RowExpiry,
  RunExpiry,
  Sweepers,
  TrustedClock,
  Retention,
  RetentionTask,
];
