import { Injectable } from '@nestjs/common';
import type { InputOf, Match, ReplyOf } from '@weir/shared/contracts/api';
import { Problem } from '@weir/shared/contracts/problems';
import { HeldTally } from '@weir/shared/store/judge';
import { rowsByScope, RUN_SOURCE } from '@weir/shared/store/segments';
import { type Caller, mayAccess } from '@weir/shared/tenancy/workspaces';
import type { WithheldCounts } from '../rows/left-out';
import { LineFilter } from '../rows/line-filter';
import { RowQuery } from '../rows/row-query';
import { hasShownRows, type SeenSegment, shownStretches } from '../rows/seen-segment';
import { SegmentOpener } from '../rows/segment-opener';
import { textPattern } from '../rows/text-pattern';
import { listedAs, newestFirst, type PlacedSession, type SeenSession } from './session-order';
import { joined, SessionSpans, type TimeSpan } from './session-spans';
import { SessionSummaries } from './session-summaries';
import { snippetOf } from './snippet';

/** A search returns a partial page after scanning about this many bytes. */
const SEARCH_BYTES = 128 * 1024 * 1024;
/** The cost of fetching a segment, in scanned bytes. */
const SEGMENT_COST_BYTES = 32 * 1024;

type Query = InputOf<'listSessions'>;

interface Page {
  sessions: (PlacedSession & { match?: Match })[];
  next: string | null;
}

@Injectable()
export class SessionLister {
  constructor(
    private readonly rows: RowQuery,
    private readonly opener: SegmentOpener,
    private readonly spans: SessionSpans,
    private readonly summaries: SessionSummaries,
  ) {}

  async list(caller: Caller, query: Query): Promise<ReplyOf<'listSessions'> & { leftOut: WithheldCounts }> {
    if (query.held && !mayAccess(caller, 'admin'))
      throw new Problem(403, 'forbidden', 'Only an admin token may list held sessions.');
    const workspaceId = caller.workspace.id;
    const { seen, leftOut } = await this.gather(caller, query);
    const filter = new LineFilter(query);
    const candidates = inTime(
      newestFirst(
        seen.filter(({ segments }) => filter.mayPass({ times: boundsOf(segments) })),
        ({ segments }) => this.spans.of(workspaceId, segments),
        query.cursor,
      ),
      filter,
    );
    const { sessions, next } =
      query.grep === undefined
        ? await firstOf(candidates, query.limit)
        : await this.search(workspaceId, candidates, filter, textPattern(query.grep), query.limit);
    const summaries = await this.summaries.of(workspaceId, sessions);
    return {
      sessions: summaries.map((summary, at) => ({
        ...summary,
        match: sessions[at]!.match,
        held: sessions[at]!.held?.summary(),
      })),
      next,
      leftOut,
    };
  }

  private async gather(
    caller: Caller,
    query: Query,
  ): Promise<{ seen: SeenSession[]; leftOut: WithheldCounts }> {
    const sessions = new Map<string, SeenSession>();
    const leftOut = { withheld: 0, unplaced: 0 };
    for await (const page of this.rows.survey(caller, { ...query, asForSink: query.held })) {
      for (const seen of page) {
        const { session, source } = seen.segment.index;
        // Runs have a list of their own.
        if (source === RUN_SOURCE && query.source === undefined) continue;
        const name = listedAs(seen.segment.index);
        const known = sessions.get(name) ?? { session, segments: [], hidden: 0 };
        sessions.set(name, known);
        const hasHeldRows = query.held && addHeld(known, seen);
        if (hasHeldRows || hasShownRows(seen)) known.segments.push(seen);
        known.hidden += seen.hidden;
        leftOut.withheld += seen.hidden;
        leftOut.unplaced += seen.unplaced;
      }
    }
    const isListed = ({ segments, held }: SeenSession): boolean =>
      query.held ? !!held : segments.length > 0;
    return { seen: [...sessions.values()].filter(isListed), leftOut };
  }

  private async search(
    workspaceId: string,
    candidates: AsyncIterable<PlacedSession>,
    filter: LineFilter,
    pattern: RegExp,
    limit: number,
  ): Promise<Page> {
    const matches = new Map<PlacedSession, Match>();
    async function* unsearched(): AsyncGenerator<SeenSegment & { of: PlacedSession }> {
      for await (const of of candidates)
        for (const seen of of.segments)
          if (!matches.has(of) && filter.mayPass(seen.segment.index)) yield { ...seen, of };
    }
    const page = (next: string | null): Page => ({
      sessions: Array.from(matches, ([session, match]) => ({ ...session, match })),
      next,
    });

    let current: PlacedSession | undefined;
    let scanned = 0;
    for await (const opened of this.opener.open(workspaceId, unsearched())) {
      const { of } = opened.item;
      if (matches.has(of)) continue;
      if (current && of !== current && (matches.size === limit || scanned >= SEARCH_BYTES))
        return page(current.place);
      current = of;
      const stretches = shownStretches(opened);
      // Count shown rows only, so that where the page ends reveals nothing about hidden ones.
      scanned += stretches.reduce((sum, { length }) => sum + length, SEGMENT_COST_BYTES);
      const line = firstPassing(stretches, filter);
      if (line) matches.set(of, snippetOf(line, pattern));
    }
    return page(null);
  }
}

/** Adds the segment's held rows to the session's tally, and returns whether there were any. */
function addHeld(session: SeenSession, { segment: { index }, rulings, isWanted }: SeenSegment): boolean {
  const before = session.held?.rows;
  rowsByScope(index).forEach((rows, scope) => {
    const { holds } = rulings[scope]!;
    if (holds && rows > 0 && isWanted(index.scopes[scope]!.cwd))
      (session.held ??= new HeldTally()).add(holds, rows);
  });
  return session.held?.rows !== before;
}

function boundsOf(segments: SeenSegment[]): TimeSpan {
  return joined(segments.map(({ segment }) => segment.index.times));
}

async function* inTime(
  sessions: AsyncIterable<PlacedSession>,
  filter: LineFilter,
): AsyncGenerator<PlacedSession> {
  for await (const session of sessions) if (filter.mayPass({ times: session.span })) yield session;
}

async function firstOf(candidates: AsyncIterable<PlacedSession>, limit: number): Promise<Page> {
  const sessions: PlacedSession[] = [];
  for await (const session of candidates) {
    if (sessions.length === limit) return { sessions, next: sessions.at(-1)!.place };
    sessions.push(session);
  }
  return { sessions, next: null };
}

function firstPassing(stretches: Buffer[], filter: LineFilter): Buffer | undefined {
  for (const stretch of stretches) for (const line of filter.passing(stretch)) return line;
  return undefined;
}
