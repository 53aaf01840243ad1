import { describeDamage } from '../damage/parts.contract';
import { describeErasureClaims } from '../erasure/claims.contract';
import { describeAudit } from './audit.contract';
import { describeIsolation } from './isolation.contract';
import { describeReplay } from './replay.contract';
import { describeRetention } from './retention.contract';
import type { Stage } from './stage';

export function describeControls(stage: Stage) {
  describeIsolation(stage);
  describeAudit(stage);
  describeRetention(stage);
  describeErasureClaims(stage);
  describeReplay(stage);
  describeDamage(stage);
}
