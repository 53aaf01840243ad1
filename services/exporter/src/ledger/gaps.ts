import type { SinkGap } from '@weir/shared/contracts/api';
import type { Transaction } from '@weir/shared/platform/database';
import { EventStore } from '@weir/shared/platform/events';
import { Problem } from '@weir/shared/contracts/problems';
import { segmentName } from '@weir/shared/store/damage';
import { counted } from '@weir/shared/contracts/wording';
import type { Lane, Pass, Watermark } from './pass';

const STREAM = 'gaps';
const NAMED_SEGMENTS = 5;

/** A stream of its own, because the audit trail leaves out the lanes' streams. */
const events = new EventStore<SinkGap & { type: 'gap-recorded' }>('exporter');

/** Records a gap if the pass has skipped lost rows. */
export async function recordGap(
  tx: Transaction,
  { sink, partition }: Lane,
  { lost }: Pass,
  at: string,
): Promise<void> {
  if (!lost) return;
  const segments = Object.keys(lost).map((seq) => segmentName({ partition, seq: Number(seq) }));
  const rows = Object.values(lost).reduce((sum, more) => sum + more, 0);
  await events.append(tx, STREAM, [
    { type: 'gap-recorded', sink: sink.name, segments, rows, recordedAt: at },
  ]);
}

/** Oldest first, and those of removed sinks too. */
export async function readGaps(tx: Transaction, name: string | undefined): Promise<SinkGap[]> {
  const all = (await events.read(tx, STREAM, 0)).map(({ event: { type: _, ...gap } }) => gap);
  return all.filter(({ sink }) => sink === (name ?? sink));
}

/** The damaged segments that a sink has skipped and still owes, given its watermark in each partition. */
export function owedBy(watermarks: Watermark[]): { segment: string; rows: number }[] {
  return watermarks.flatMap(({ totals: { owed = {} } }, partition) =>
    Object.entries(owed).map(([seq, rows]) => ({
      segment: segmentName({ partition, seq: Number(seq) }),
      rows,
    })),
  );
}

/** It names no session, so any token may see it. */
export function damagedRows(segments: string[]): Problem {
  const names = [
    ...segments.slice(0, NAMED_SEGMENTS),
    ...(segments.length > NAMED_SEGMENTS ? ['...'] : []),
  ].join(', ');
  const remedy = 'weir doctor --repair';
  const message = `Damage keeps ${counted(segments.length, 'segment')} (${names}) from being sent. Run "${remedy}".`;
  return new Problem(409, 'damaged-rows', message, { remedy });
}
