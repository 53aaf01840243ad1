import { Injectable } from '@nestjs/common';
import type { SessionSummary } from '@weir/shared/api';
import { rowsByScope } from '@weir/shared/segments';
import { scopedLines, type SeenSegment } from '../query/seen-segment';
import { SegmentOpener } from '../query/segment-opener';
import { redact } from '../redaction/redact';
import type { PlacedSession } from './session-order';
import { Title } from './titles';

/** A title is looked for in this many segments at most, and no further once they hold this much, from each end. */
const END_SEGMENTS = 20;
const END_BYTES = 128 * 1024;
const FURTHER_ROUNDS = 50;

type Spanned = Omit<PlacedSession, 'place'>;

/** Describes sessions by their shown rows alone. */
@Injectable()
export class SessionSummaries {
  constructor(private readonly opener: SegmentOpener) {}

  async of(workspaceId: string, sessions: Spanned[]): Promise<SessionSummary[]> {
    const titles = new Map(sessions.map(({ session }) => [session, new Title()]));
    await this.read(workspaceId, sessions.flatMap(titleSegmentsOf), titles);

    // Sub-agents' files may have been read before their session's own, and then its first prompt lies further on.
    let searches = sessions.map(({ session, segments }) => ({
      title: titles.get(session)!,
      rest: segments,
      seen: 0,
    }));
    for (let round = 0; round < FURTHER_ROUNDS && searches.length > 0; round++) {
      searches = searches
        .filter(({ title, seen }) => title.text === null && title.subagentLines > seen)
        .map(({ title, rest }) => ({
          title,
          rest: rest.slice(firstFew(rest).length),
          seen: title.subagentLines,
        }));
      await this.read(
        workspaceId,
        searches.flatMap(({ rest }) => firstFew(rest)),
        titles,
      );
    }
    return sessions.map((one) => summaryOf(one, titles.get(one.session)!.text));
  }

  private async read(
    workspaceId: string,
    segments: SeenSegment[],
    titles: Map<string, Title>,
  ): Promise<void> {
    for await (const opened of this.opener.open(workspaceId, segments)) {
      const { segment, shown } = opened.item;
      const title = titles.get(segment.index.session)!;
      for (const { scope, line } of scopedLines(opened))
        if (shown[scope]) title.read(line, segment.index.scopes[scope]!.retells === true);
    }
  }
}

function titleSegmentsOf({ segments }: Spanned): SeenSegment[] {
  const lastFew = (kind: 'retells' | 'isName'): SeenSegment[] => {
    const those = segments.filter(({ segment, shown }) =>
      segment.index.scopes.some((scope, at) => scope[kind] && shown[at]),
    );
    return firstFew(those.reverse()).reverse();
  };
  // Codex writes a name only once, so any number of compactions may follow it.
  return [...new Set([...firstFew(segments), ...lastFew('isName'), ...lastFew('retells')])];
}

function firstFew(segments: SeenSegment[]): SeenSegment[] {
  let bytes = 0;
  return segments
    .slice(0, END_SEGMENTS)
    .filter(({ segment }) => (bytes += segment.bytes) - segment.bytes < END_BYTES);
}

function summaryOf({ session, segments, span, hidden }: Spanned, title: string | null): SessionSummary {
  let cwd: string | null = null;
  let rows = 0;
  let withheld = 0;
  for (const { segment, shown, rulings } of segments) {
    rowsByScope(segment.index).forEach((count, scope) => {
      if (!shown[scope]) return;
      cwd ??= segment.index.scopes[scope]!.cwd;
      rows += count;
      if (rulings[scope]!.class !== 'full') withheld += count;
    });
  }
  const { source, actor } = segments[0]!.segment.index;
  const [firstTime = null, lastTime = null] = span ?? [];
  // A scope has its directory as it was written, which may be named like a key.
  return {
    session,
    source,
    actor,
    cwd: cwd && redact(cwd),
    title,
    firstTime,
    lastTime,
    rows,
    withheld,
    hidden,
  };
}
