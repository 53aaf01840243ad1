import { isDeepStrictEqual } from 'node:util';
import { type RowSpan, RUN_SOURCE, type Scope, type SegmentIndex } from '@weir/shared/store/segments';
import { addToRuns } from '../../rows/drafts/draft';
import { rewritingOf } from '../../rows/drafts/likeness';
import { headOf, timesOf, typeOf } from '../../rows/drafts/row-head';

export interface UnreadableSegment {
  seq: number;
  rows: number;
  bytes: number;
  index?: SegmentIndex;
}

/** The first consecutive lines that match the segment's row count, byte count and index exactly. */
export function stretchFor({ rows, bytes, index }: UnreadableSegment, lines: Buffer[]): Buffer[] | undefined {
  const ends = [0];
  for (const line of lines) ends.push(ends.at(-1)! + line.length);
  const runs: RowSpan[] = index?.runs ?? [[0, rows, bytes]];
  for (let start = 0; start + rows <= lines.length; start++) {
    let at = start;
    if (!runs.every(([, count, size]) => ends[at + count]! - ends[(at += count) - count]! === size)) continue;
    const stretch = lines.slice(start, start + rows);
    if (!index || agrees(stretch, index)) return stretch;
  }
  return undefined;
}

function agrees(lines: Buffer[], { runs, scopes, times }: SegmentIndex): boolean {
  let at = 0;
  const isInPlace = ([scope, rows]: RowSpan): boolean =>
    lines.slice(at, (at += rows)).every((line) => {
      const { cwd } = headOf(line);
      return cwd === scopes[scope]!.cwd || cwd?.includes('[redacted:');
    });
  return runs.every(isInPlace) && isDeepStrictEqual(timesOf(lines), times);
}

/**
 * A new index for rows whose own is lost. Each row counts as retelling its session, so it is as private as anything in
 * it. Sinks' ledgers name the old scopes by position, so the first `placesTaken` stay empty.
 */
export function strictIndexOf(lines: Buffer[], step: number | undefined, placesTaken: number): SegmentIndex {
  const { source, session, actor } = headOf(lines[0]!);
  const isRun = source === RUN_SOURCE;
  const scopes = Array.from({ length: isRun ? 0 : placesTaken }, (): Scope => ({ cwd: null, erased: true }));
  const places = new Map<string, number>();
  const runs: RowSpan[] = [];
  const isTranscript = rewritingOf(source) !== undefined;
  for (const line of lines) {
    const scope: Scope = {
      cwd: headOf(line).cwd,
      retells: true,
      step,
      // These hold the row if its session names no directory, or if it may summarise another session.
      isName: isTranscript || undefined,
      summarises: isTranscript && typeOf(line) === 'summary' ? '' : undefined,
    };
    const name = JSON.stringify(scope);
    if (!places.has(name)) places.set(name, scopes.push(scope) - 1);
    addToRuns(runs, places.get(name)!, line.length);
  }
  return { source, session, actor, scopes, runs, times: timesOf(lines) };
}
