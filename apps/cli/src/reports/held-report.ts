import type { HeldCount, HeldRows } from '@weir/shared/contracts/api';
import { FEATURES } from '@weir/agents/all-clients';
import { featureAdvice, grouped, heldSessions, REASONS } from '@weir/shared/contracts/wording';

export function describeHeld(held: HeldCount | null | undefined): string[] {
  if (!held?.sessions) return [];
  return [
    `${heldSessions(held)}. "weir sessions --held" shows why, and "weir policy release --session ID" lets one go.`,
    ...featureAdvice(held),
  ];
}

export function describeHold({ reason, path, isErased, feature, rows }: HeldRows['because'][number]): string {
  const details = [isErased ? 'since erased' : path, feature && `through ${FEATURES[feature]!.name}`]
    .filter(Boolean)
    .join(', ');
  return `${grouped(rows)} ${REASONS[reason]}${details ? ` (${details})` : ''}`;
}
