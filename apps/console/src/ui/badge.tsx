import type { ReactNode } from 'react';
import type { PrivacyClass } from '@weir/shared/contracts/privacy';

export type Tone = 'neutral' | 'good' | 'warning' | 'danger' | 'info' | 'private';

const CLASS_TONES: Record<PrivacyClass, Tone> = { full: 'good', 'local-only': 'private', ignore: 'neutral' };

export function Badge({ tone = 'neutral', children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return <span className={`badge tone-${tone}`}>{children}</span>;
}

/** Null is no verdict: a marker could not be read. */
export function ClassBadge({ value }: { value: PrivacyClass | null }): ReactNode {
  return <Badge tone={value ? CLASS_TONES[value] : 'warning'}>{value ?? 'no verdict'}</Badge>;
}
