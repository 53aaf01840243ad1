import type { ReactNode } from 'react';
import type { HeldCount } from '@weir/shared/contracts/api';
import { featureAdvice, heldSessions } from '@weir/shared/contracts/wording';
import { Notice } from './states';

/** Says how many sessions are held, and what to do about it. */
export function Held({ count }: { count: HeldCount | undefined }): ReactNode {
  if (!count?.sessions) return null;
  return (
    <Notice tone="warning">
      {heldSessions(count)}. <code>weir sessions --held</code> shows why, and{' '}
      <code>weir policy release --session ID</code> lets one go. {featureAdvice(count).join(' ')}
    </Notice>
  );
}
