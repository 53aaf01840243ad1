import type { HeldTally } from '@weir/shared/store/judge';
import type { SegmentIndex } from '@weir/shared/store/segments';
import { lookupKey } from '@weir/shared/platform/sealing';
import { invalidCursor } from '../rows/paging';
import { isWhollyShown, type SeenSegment } from '../rows/seen-segment';
import type { TimeSpan } from './session-spans';

export interface SeenSession {
  session: string;
  /** In order. There is at least one. Each has a row to show, unless the session is listed for its held rows. */
  segments: SeenSegment[];
  hidden: number;
  held?: HeldTally;
}

export interface PlacedSession extends SeenSession {
  span: TimeSpan;
  /** A sort key, by the time of the last shown row. It also serves as a cursor. */
  place: string;
}

const PLACE = /^(\d{4}-[\d:.T-]{18}Z)?!\w{32}$/;

/** Sessions that share an id are listed apart, by source and sender. */
export function listedAs({ session, source, sender, isGuest }: SegmentIndex): string {
  return `${isGuest ? sender : ''}\n${source}\n${session}`;
}

/** The sessions after the cursor. `spanOf` may open rows, so it is called only for a session that could be next. */
export async function* newestFirst(
  sessions: SeenSession[],
  spanOf: (session: SeenSession) => Promise<TimeSpan>,
  cursor: string | undefined,
): AsyncGenerator<PlacedSession> {
  if (cursor !== undefined && !PLACE.test(cursor)) throw invalidCursor();
  const isAfterCursor = (place: string): boolean => cursor === undefined || place < cursor;
  const queue = sessions
    .filter(({ segments }) => isAfterCursor(lastTimeOf(segments.filter(isWhollyShown))))
    .map((seen) => ({ seen, latest: lastTimeOf(seen.segments) }))
    .sort((one, other) => (one.latest < other.latest ? 1 : -1));

  let ready: PlacedSession[] = [];
  for (const [at, { seen, latest }] of queue.entries()) {
    const span = await spanOf(seen);
    const place = `${span?.[1] ?? ''}!${lookupKey(listedAs(seen.segments[0]!.segment.index))}`;
    if (isAfterCursor(place)) ready.push({ ...seen, span, place });
    const rival = queue[at + 1]?.latest;
    if (rival === latest) continue;
    const isDue = ({ span }: PlacedSession): boolean => rival === undefined || (span?.[1] ?? '') > rival;
    yield* ready.filter(isDue).sort((one, other) => (one.place < other.place ? 1 : -1));
    ready = ready.filter((one) => !isDue(one));
  }
}

function lastTimeOf(segments: SeenSegment[]): string {
  let last = '';
  for (const { segment } of segments) {
    const time = segment.index.times?.[1] ?? '';
    if (time > last) last = time;
  }
  return last;
}
