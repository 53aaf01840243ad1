import type { Migration } from '@weir/shared/platform/database';
import { AddTimelines } from './migrations/add-timelines';
import { AddUsageSummaries } from './migrations/add-usage-summaries';
import { AllowCaptureErasure } from './migrations/allow-capture-erasure';
import { CreateAgentenv } from './migrations/create-agentenv';
import { CreateCapture } from './migrations/create-capture';
import { CreateDamage } from './migrations/create-damage';
import { CreateQuotas } from './migrations/create-quotas';
import { CreateRemovals } from './migrations/create-removals';
import { CreateRetention } from './migrations/create-retention';
import { CreateRetentionClock } from './migrations/create-retention-clock';
import { LendRunPlaces } from './migrations/lend-run-places';
import { RecountStoredBytes } from './migrations/recount-stored-bytes';

export { CaptureModule } from './capture.module';
export { ReaderWorker } from './intake/files/reader-worker';
export const captureMigrations: Migration[] = [
  CreateCapture,
  CreateAgentenv,
  CreateRetention,
  AllowCaptureErasure,
  CreateQuotas,
  AddUsageSummaries,
  AddTimelines,
  CreateRetentionClock,
  RecountStoredBytes,
  CreateRemovals,
  CreateDamage,
  LendRunPlaces,
];
