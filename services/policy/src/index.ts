import type { Migration } from '@weir/shared/platform/database';
import { CountAppendedSegments } from './migrations/count-appended-segments';
import { CreateErasures } from './migrations/create-erasures';
import { CreatePolicy } from './migrations/create-policy';
import { RevokeErasedTokens } from './migrations/revoke-erased-tokens';

export { unfinishedErasures } from './safeguards/kept-erasures';
export type { KeptRules } from './rules/kept-rules';
export type { KeptWorkspace } from './safeguards/safeguard-keeper';
export { PolicyModule } from './policy.module';
export const policyMigrations: Migration[] = [
  CreatePolicy,
  CreateErasures,
  RevokeErasedTokens,
  CountAppendedSegments,
];
