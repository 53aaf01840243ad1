import type { ReactNode } from 'react';
import { textOf } from '@weir/agents/json';
import type { EpisodeSummary, RunSummary } from '@weir/shared/contracts/api';
import { Badge, ClassBadge, Fold, formatNumber, JsonPassage, Notice, Text, type Tone } from '../../ui';
import { gist } from '../../ui/marks';

const LONGEST_UNBROKEN = 20;
const TONES: Record<EpisodeSummary['state'], Tone> = {
  running: 'info',
  ended: 'neutral',
  abandoned: 'warning',
};

export function State({ state }: Pick<EpisodeSummary, 'state'>): ReactNode {
  return <Badge tone={TONES[state]}>{state}</Badge>;
}

export function Label({ children }: { children: string | null }): ReactNode {
  if (!children) return <span className="muted">–</span>;
  return (
    <span className={children.length <= LONGEST_UNBROKEN ? 'nowrap' : undefined}>
      <Text>{children}</Text>
    </span>
  );
}

export function formatReward(reward: number | null): string {
  if (reward === null) return '–';
  const size = Math.abs(reward);
  return size > 0 && (size < 0.001 || size >= 1e12) ? reward.toExponential(2) : formatNumber(reward);
}

export function runName({ name, id }: RunSummary): string {
  return name ?? id;
}

export function LocalOnlyNotice({ run }: { run: RunSummary }): ReactNode {
  if (!run.localOnly) return null;
  return (
    <Notice tone="private">
      <ClassBadge value="local-only" /> This run is now withheld from every sink.
    </Notice>
  );
}

/** Whatever JSON the sender gave, folded. */
export function Extras({ values }: { values: Record<string, unknown> }): ReactNode {
  const given = Object.entries(values).filter(([, value]) => value !== null && value !== undefined);
  if (given.length === 0) return null;
  return (
    <div>
      {given.map(([name, value]) => (
        <Fold
          key={name}
          summary={
            <>
              <b>{name}</b>{' '}
              <span className="muted">
                <Text mono>{gist(textOf(value))}</Text>
              </span>
            </>
          }
        >
          {() => <JsonPassage>{textOf(value)}</JsonPassage>}
        </Fold>
      ))}
    </div>
  );
}
