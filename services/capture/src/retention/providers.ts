import { LimitStore } from './limit-store';
import { Retention } from './retention';
import { RetentionChore } from './retention-chore';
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
  RetentionChore,
];
