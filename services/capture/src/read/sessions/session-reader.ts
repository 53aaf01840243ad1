import { Injectable } from '@nestjs/common';
import type { InputOf, ReplyOf, SessionEntry } from '@weir/shared/contracts/api';
import { Problem } from '@weir/shared/contracts/problems';
import type { Ruling } from '@weir/shared/store/judge';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import { rowCountOf } from '@weir/shared/store/segments';
import { type WithheldCounts, leftOutOf } from '../rows/left-out';
import { countIn, PAGE_TEXT_BYTES } from '../rows/paging';
import { RowQuery } from '../rows/row-query';
import { hasShownRows, scopedLines, type SeenSegment } from '../rows/seen-segment';
import { SegmentOpener } from '../rows/segment-opener';
import { noSuchSession } from './session-family';
import { listedAs } from './session-order';
import { SessionSpans } from './session-spans';
import { SessionSummaries } from './session-summaries';

type Entries = Pick<ReplyOf<'readSession'>, 'entries' | 'next'>;

const WITHHELD =
  'All of this session is withheld. An admin can ask for it with --include-local-only (over HTTP, includeLocalOnly), unless its class is ignore.';

@Injectable()
export class SessionReader {
  constructor(
    private readonly rows: RowQuery,
    private readonly opener: SegmentOpener,
    private readonly spans: SessionSpans,
    private readonly summaries: SessionSummaries,
  ) {}

  async read(
    caller: Caller,
    { id, actor, cursor, limit, ...viewer }: InputOf<'readSession'>,
  ): Promise<ReplyOf<'readSession'> & { leftOut: WithheldCounts }> {
    const workspaceId = caller.workspace.id;
    const skip = countIn(cursor);
    const ofAll: SeenSegment[] = [];
    for await (const page of this.rows.survey(caller, { ...viewer, session: id })) ofAll.push(...page);
    const all = actor === undefined ? ofAll : listedWith(actor, ofAll);
    if (all.length === 0) throw noSuchSession();
    const segments = all.filter(hasShownRows);
    if (segments.length === 0) throw new Problem(403, 'session-withheld', WITHHELD);

    const leftOut = leftOutOf(all);
    const hidden = leftOut.withheld;
    const span = await this.spans.of(workspaceId, segments);
    const [summary] = await this.summaries.of(workspaceId, [{ session: id, segments, hidden, span }]);
    return { ...summary!, ...(await this.entries(workspaceId, all, skip, limit)), leftOut };
  }

  /** The cursor counts hidden rows too, so it survives a change of rules. It reveals no more than the gaps do. */
  private async entries(
    workspaceId: string,
    all: SeenSegment[],
    skip: number,
    limit: number,
  ): Promise<Entries> {
    let total = 0;
    const placed = all.map((seen) => {
      const first = total;
      total += rowCountOf(seen.segment.index);
      return { ...seen, first, end: total };
    });
    const entries: SessionEntry[] = [];
    let [reached, lines, bytes] = [skip, 0, 0];
    const passHiddenUpTo = (row: number): void => {
      if (row > reached) entries.push({ hidden: row - reached });
      reached = row;
    };

    const wanted = placed.filter((seen) => seen.end > skip && hasShownRows(seen));
    for await (const opened of this.opener.open(workspaceId, wanted)) {
      const { shown, rulings, first } = opened.item;
      let row = first - 1;
      for (const { scope, line } of scopedLines(opened)) {
        if (++row < skip || !shown[scope]) continue;
        if (lines === limit || bytes >= PAGE_TEXT_BYTES) return { entries, next: String(reached) };
        passHiddenUpTo(row);
        entries.push(entryOf(line, rulings[scope]!));
        reached++;
        lines++;
        bytes += line.length;
      }
    }
    passHiddenUpTo(total);
    return { entries, next: null };
  }
}

function entryOf(line: Buffer, { class: name, reason, path }: Ruling): SessionEntry {
  const withheld = reason ? { class: name!, reason, path: path ?? null } : null;
  return { line: line.toString('utf8', 0, line.length - 1), withheld };
}

/** Selects by sender, not by actor, because one sender's rows can have several actor names, as after a rename. */
function listedWith(actor: string, all: SeenSegment[]): SeenSegment[] {
  const own = all.map(({ segment }) => segment.index).filter((index) => index.actor === actor);
  const names = new Set(own.map(listedAs));
  return all.filter(({ segment }) => names.has(listedAs(segment.index)));
}
