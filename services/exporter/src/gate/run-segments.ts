import type { Database } from '@weir/shared/platform/database';
import { partKeyOf, partsOf, readSessionParts, runPartOf, RUNS_SENDER } from '@weir/shared/store/sessions';
import { type StoredSegment } from '@weir/shared/store/tables';
import { type DataKey, lookupKey } from '@weir/shared/platform/sealing';
import { RUN_SOURCE } from '@weir/shared/store/segments';

/** Drops rows that other senders posted under a run's id. A run that came only as rows belongs to its first sender. */
export async function runSegmentsAmong(
  database: Database,
  dataKey: DataKey,
  workspaceId: string,
  all: StoredSegment[],
): Promise<StoredSegment[]> {
  const segments = all.filter(({ index }) => index.source === RUN_SOURCE);
  const posted = new Set(segments.filter(({ index: { sender = RUNS_SENDER } }) => sender !== RUNS_SENDER));
  if (posted.size === 0) return segments;
  const keys = Array.from(posted, ({ index }) => lookupKey(index.session));
  const facts = await database.transaction(workspaceId, (tx) => readSessionParts(tx, dataKey, keys));
  const partOfRun = (key: string): string | undefined =>
    [runPartOf(key, facts), ...partsOf(key, facts)].find((part) =>
      facts.get(part)?.sources?.includes(RUN_SOURCE),
    );
  return segments.filter(
    (one) => !posted.has(one) || partKeyOf(one.index) === partOfRun(lookupKey(one.index.session)),
  );
}
