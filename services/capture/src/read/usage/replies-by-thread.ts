import type { UsageCounts } from '@weir/shared/contracts/api';
import { digestOf, NO_TOKENS } from '../../rows/usage/mark';
import {
  addTokens,
  groupBy,
  inTimeOrder,
  type MarkedSegment,
  marksOf,
  type PlacedMark,
  type ModelReply,
} from './marked-segment';
import { ForkReplay } from './fork-replay';
import { Responses } from './responses';

/**
 * Each thread's own replies. Hidden rows are used to detect repeats and replays, or a private reply would be counted
 * where its client repeats it. They contribute no tokens and no model name.
 */
export function repliesByThread(segments: MarkedSegment[]): ModelReply[] {
  const threads = groupBy(segments, ({ index }) => digestOf(index.session));
  const shown = new Map(segments.map((segment) => [segment.index, segment.shown]));
  const isShown = ({ index, scope }: PlacedMark): boolean => shown.get(index)![scope]!;
  const totals = new Map<number, Set<number>>();
  const totalsOf = (thread: number): Set<number> => {
    if (!totals.has(thread)) {
      const marks = marksOf(threads.get(thread) ?? []);
      totals.set(thread, new Set(marks.filter((mark) => isEvent(mark) && mark.id).map(({ id }) => id)));
    }
    return totals.get(thread)!;
  };
  const replies: ModelReply[] = [];
  for (const thread of threads.values()) {
    const marks = inTimeOrder(marksOf(thread));
    const header = marks.find(({ kind }) => kind === 'start' || kind === 'fork');
    const replay = new ForkReplay(thread[0]!.index.session, header, totalsOf(header?.link ?? 0));
    for (const reply of ownReplies(marks, replay, isShown)) replies.push(reply);
  }
  return replies;
}

function ownReplies(
  marks: PlacedMark[],
  replay: ForkReplay,
  isShown: (mark: PlacedMark) => boolean,
): ModelReply[] {
  const responses = new Responses();
  let model: string | null = null;
  let lastTotal = 0;
  let running = { ...NO_TOKENS };
  for (const mark of marks) {
    replay.observe(mark);
    if (mark.kind === 'response')
      responses.addRecord(mark.id, replyAt(mark, mark, mark.model ?? model), isShown(mark));
    else if (mark.model !== null) model = isShown(mark) ? mark.model : null;
    if (!isEvent(mark) || (mark.id !== 0 && mark.id === lastTotal)) continue;
    lastTotal = mark.id;

    const tokens = mark.kind === 'count' ? mark : growth(running, mark);
    if (mark.kind === 'count') addTokens(running, mark);
    else running = { ...mark };
    if (!replay.holds(mark)) responses.addEvent(replyAt(mark, tokens, model), isShown(mark));
  }
  return responses.shown();
}

function replyAt(
  { timeMs, index, scope }: PlacedMark,
  { input, output, cacheRead, cacheWrite }: UsageCounts,
  model: string | null,
): ModelReply {
  return { input, output, cacheRead, cacheWrite, model, timeMs, index, scope };
}

function isEvent({ kind }: PlacedMark): boolean {
  return kind === 'count' || kind === 'total';
}

/** A counter that has fallen was reset, so its whole value is new. */
function growth(before: UsageCounts, now: UsageCounts): UsageCounts {
  const more = {
    input: now.input - before.input,
    output: now.output - before.output,
    cacheRead: now.cacheRead - before.cacheRead,
    cacheWrite: now.cacheWrite - before.cacheWrite,
  };
  return Object.values(more).some((tokens) => tokens < 0) ? now : more;
}
