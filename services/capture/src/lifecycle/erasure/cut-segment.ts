import { eachLine, type RowSpan, type SegmentIndex } from '@weir/shared/store/segments';
import { addToRuns, scopeOfRows } from '../../rows/drafts/draft';
import { anchorOf } from '../../rows/drafts/likeness';
import { dataDigest, headOf } from '../../rows/drafts/row-head';

export interface CutSegment {
  index: SegmentIndex;
  lines: Buffer;
  rows: number;
  /** The ids of the rows that were cut out. */
  ids: string[];
  /** Their anchors, which identify them in a rewritten transcript. */
  anchors: string[];
  /** Digests of their data, which identify them when another sender sends them. */
  digests: string[];
}

/** A segment without the rows of some scopes. The others keep their positions, which sinks' ledgers refer to. */
export function cutSegment(index: SegmentIndex, lines: Buffer, goes: (scope: number) => boolean): CutSegment {
  const scopeOf = scopeOfRows(index);
  const ids: string[] = [];
  const anchors: string[] = [];
  const digests: string[] = [];
  const times: string[] = [];
  const runs: RowSpan[] = [];
  const kept = [...eachLine(lines)].filter((line, row) => {
    const { id, time } = headOf(line);
    if (goes(scopeOf[row]!)) {
      ids.push(id);
      anchors.push(anchorOf(line, index.source));
      digests.push(dataDigest(line));
      return false;
    }
    if (time !== null) times.push(time);
    addToRuns(runs, scopeOf[row]!, line.length);
    return true;
  });
  times.sort();
  return {
    index: {
      ...index,
      scopes: index.scopes.map((scope, place) => (goes(place) ? { cwd: null, erased: true } : scope)),
      runs,
      times: times.length > 0 ? [times[0]!, times.at(-1)!] : undefined,
    },
    lines: Buffer.concat(kept),
    rows: kept.length,
    ids,
    anchors,
    digests,
  };
}
