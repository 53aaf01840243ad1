import type { Subject } from '@weir/shared/contracts/privacy';
import type { Scope } from '@weir/shared/store/segments';
import { addToRuns, type Draft, scopeOfRows } from '../../../rows/drafts/draft';
import type { StoredRow } from './stored-rows';

/** Gives each side file whose result was stored earlier a scope of its own. The other scopes keep their places. */
export function scopeLateSideFiles({ index }: Draft, lines: Buffer[], results: Map<number, StoredRow>): void {
  if (results.size === 0) return;
  const places = scopeOfRows(index);
  for (const [row, result] of results)
    places[row] = index.scopes.push(merged(index.scopes[places[row]!]!, result)) - 1;
  index.runs = [];
  lines.forEach((line, row) => addToRuns(index.runs, places[row]!, line.length));
}

/** The stored scope lacks what the side file shows, and the new one may come from a rewritten line. */
function merged(now: Scope, { scope: stored, seq }: StoredRow): Scope {
  const moved: Subject[] = now.cwd === null || now.cwd === stored.cwd ? [] : [`cwd:${now.cwd}`];
  const paths = [...new Set([...(stored.paths ?? []), ...moved, ...(now.paths ?? [])])];
  const copies = [...(stored.copies ?? []), ...(now.copies ?? [])];
  return {
    ...now,
    ...stored,
    paths: paths.length > 0 ? paths : undefined,
    copies: copies.length > 0 ? copies : undefined,
    resultSeq: seq,
    splitFrom: undefined,
  };
}
