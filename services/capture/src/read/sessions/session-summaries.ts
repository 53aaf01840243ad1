import { Injectable } from '@nestjs/common';
import type { SessionSummary } from '@weir/shared/contracts/api';
import { rowsByScope } from '@weir/shared/store/segments';
import { scopedLines, type SeenSegment } from '../rows/seen-segment';
import { SegmentOpener } from '../rows/segment-opener';
import { redact } from '../../rows/redaction/redact';
import { listedAs, type PlacedSession } from './session-order';
import { TitleFinder } from './titles';

/** The most segments, and bytes, that are searched for a title at each end of a session. */
const END_SEGMENTS = 20;
const END_BYTES = 128 * 1024;
const FURTHER_ROUNDS = 50;

type Spanned = Omit<PlacedSession, 'place'>;

/** Describes sessions by their shown rows alone. Where several share an id, the first supplies the title. */
@Injectable()
export class SessionSummaries {
  constructor(private readonly opener: SegmentOpener) {}

  async of(workspaceId: string, sessions: Spanned[]): Promise<SessionSummary[]> {
    const titled = sessions.map(({ segments }) => {
      const name = listedAs(segments[0]!.segment.index);
      return { name, segments: segments.filter(({ segment }) => listedAs(segment.index) === name) };
    });
    const titles = new Map(titled.map(({ name }) => [name, new TitleFinder()]));
    await this.read(workspaceId, titled.flatMap(titleSegmentsOf), titles);

    // Sub-agents' files may have been read before their session's own, and then its first prompt lies further on.
    let searches = titled.map(({ name, segments }) => ({
      title: titles.get(name)!,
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
    return sessions.map((one, at) => summaryOf(one, titles.get(titled[at]!.name)!.text));
  }

  private async read(
    workspaceId: string,
    segments: SeenSegment[],
    titles: Map<string, TitleFinder>,
  ): Promise<void> {
    for await (const opened of this.opener.open(workspaceId, segments)) {
      const { segment, shown } = opened.item;
      const title = titles.get(listedAs(segment.index))!;
      for (const { scope, line } of scopedLines(opened))
        if (shown[scope])
          title.read(segment.index.source, line, segment.index.scopes[scope]!.retells === true);
    }
  }
}

function titleSegmentsOf({ segments }: Pick<Spanned, 'segments'>): SeenSegment[] {
  const lastFew = (kind: 'retells' | 'isName'): SeenSegment[] => {
    const those = segments.filter(({ segment, shown }) =>
      segment.index.scopes.some((scope, at) => scope[kind] && shown[at]),
    );
    return firstFew(those.reverse()).reverse();
  };
  // A client may write a name only once, and any number of compactions may follow it.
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
  // A scope's cwd is stored unredacted, and may look like a secret.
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
