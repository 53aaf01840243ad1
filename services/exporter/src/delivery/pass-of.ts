import { hash } from 'node:crypto';
import type { ReasonCounts } from '@weir/shared/contracts/api';
import { countOf, type Lane, type Pass } from '../ledger/pass';
import type { Digest } from '../sinks/destination';
import { FORMATS } from '../sinks/formats/formats';
import { folderOf } from '../sinks/sink';
import type { PackedBatch } from './pack';

/** Describes a batch for the ledger. `backfill` is its number among the lane's backfills. */
export function passOf(lane: Lane, batch: PackedBatch, backfill: number | undefined): Pass {
  const { from, through, decisions, withheldBefore, lastRemoval } = batch;
  const withheldBy: ReasonCounts = {};
  const releasedBy: ReasonCounts = {};
  const withheld: Pass['withheld'] = {};
  let sent = 0;
  for (const { seq, scope, rows, withheld: why } of decisions) {
    const before = withheldBefore?.get(seq);
    if (why) {
      withheldBy[why.reason] = (withheldBy[why.reason] ?? 0) + rows;
      if (!before) (withheld[seq] ??= {})[scope] = why.reason;
      continue;
    }
    sent += rows;
    if (before) {
      releasedBy[before[scope]!] = (releasedBy[before[scope]!] ?? 0) + rows;
      delete (withheld[seq] ??= { ...before })[scope];
    }
  }

  sent -= batch.repeats ?? 0;

  const location = locationOf(lane, from, backfill);
  const pass: Pass = {
    backfill,
    from,
    through,
    location,
    withheldBy,
    releasedBy: withheldBefore && releasedBy,
    withheld,
    lastRemoval,
  };
  return sent === 0 ? pass : withReceipt(lane, pass, batch.digest, sent);
}

export function withReceipt({ sink }: Lane, pass: Pass, digest: Digest, rows: number): Pass {
  const { location, withheldBy, backfill } = pass;
  const exportId = exportIdOf(location, digest.contentHash);
  // Rows that a backfill leaves withheld were already counted when they were first withheld.
  const withheld = backfill === undefined ? countOf(withheldBy) : 0;
  const receipt = { exportId, sink: sink.name, location, ...digest, rows, withheld };
  return { ...pass, receipt };
}

export function laneName(partition: number): string {
  return `p${partition}`;
}

/** The id covers the content, so a retry that a new rule has changed is a new delivery. */
export function exportIdOf(location: string, contentHash: string): string {
  return hash('sha256', `${location}\n${contentHash}`).slice(0, 32);
}

/**
 * Named by where the range starts and not by what it holds, so that two attempts at one range
 * contend for one name.
 */
function locationOf({ sink, partition }: Lane, from: number, backfill: number | undefined): string {
  const number = String(backfill ?? from).padStart(12, '0');
  const name = `${laneName(partition)}-${sink.era ? `${sink.era}-` : ''}${backfill === undefined ? '' : 'backfill-'}${number}`;
  return `${folderOf(sink)}/${FORMATS[sink.format].fileName(name)}`;
}
