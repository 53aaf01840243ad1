import type { ReasonCounts } from '@weir/shared/contracts/api';
import type { WithholdingReason } from '@weir/shared/contracts/privacy';
import { REASONS } from '@weir/shared/contracts/wording';
import { formatNumber } from './format';

/** Such as "12 in a private directory, 2 touching a private path". */
export function formatReasons(counts: ReasonCounts): string {
  return Object.entries(counts)
    .flatMap(([reason, rows]) =>
      rows ? `${formatNumber(rows)} ${REASONS[reason as WithholdingReason] ?? reason}` : [],
    )
    .join(', ');
}
