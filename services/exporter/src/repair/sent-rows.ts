import type { SegmentReader } from '@weir/shared/row-store';
import { cutRows, placesHeld } from '@weir/shared/segments';
import { Superseded } from '../delivery/lease';
import type { Batch } from '../gate/gate';
import type { Lane, SentScopes } from '../ledger/pass';

/** Takes out of the gate's batches whatever an earlier pass did not send. It reads indexes, and no row. */
export async function* onlySent(
  segments: SegmentReader,
  { workspace, partition }: Lane,
  sent: SentScopes,
  batches: AsyncIterable<Batch>,
): AsyncGenerator<Batch> {
  for await (const batch of batches) {
    const range = { partition, after: batch.from - 1, through: batch.through };
    const contentBySeq: Batch['contentBySeq'] = new Map();
    const decisions: Batch['decisions'] = [];
    for await (const page of segments.pages(workspace.id, range, { seqs: sent.seqs })) {
      for (const { seq, index } of page) {
        const wasSent = (scope: number): boolean => sent.has(seq, placesHeld(index, scope));
        const own = batch.decisions.filter((decision) => decision.seq === seq);
        const allowed = new Set(own.flatMap(({ scope, withheld }) => (withheld ? [] : scope)));
        const runs = index.runs.filter(([scope]) => allowed.has(scope));
        const lines = Buffer.concat(batch.contentBySeq.get(seq) ?? []);
        // Some of its rows were erased after the gate had read it.
        if (runs.reduce((sum, [, , bytes]) => sum + bytes, 0) !== lines.length) throw new Superseded();
        contentBySeq.set(seq, cutRows(lines, { runs }, wasSent));
        decisions.push(...own.filter(({ scope }) => wasSent(scope)));
      }
    }
    yield { ...batch, decisions, content: [...contentBySeq.values()].flat(), contentBySeq };
  }
}
