import type { Tokens, UsageFormat } from '@weir/agents/usage';
import type { InputOf, UsageGrouping, UsageLine } from '@weir/shared/contracts/api';
import type { SegmentIndex } from '@weir/shared/store/segments';
import { redact } from '../../rows/redaction/redact';
import type { Calendar } from './calendar';
import { repliesByMessage } from './replies-by-message';
import { repliesByThread } from './replies-by-thread';
import { NO_TOKENS, usageFormatOf } from '../../rows/usage/mark';
import { addTokens, groupBy, type MarkedSegment, type ModelReply } from './marked-segment';

export interface UsageSelection extends Pick<InputOf<'usage'>, 'by' | 'since' | 'until'> {
  calendar: Calendar;
  /** Whether the other filters let these rows through. */
  isWanted(index: SegmentIndex, scope: number): boolean;
}

const COUNTINGS: Record<UsageFormat['counting'], (segments: MarkedSegment[]) => ModelReply[]> = {
  'by-message': repliesByMessage,
  'by-thread': repliesByThread,
};

const KEYS: Record<UsageGrouping, (reply: ModelReply, calendar: Calendar) => string | null> = {
  day: ({ timeMs }, calendar) => calendar.dayOf(timeMs),
  model: ({ model }) => model,
  dir: ({ index, scope }) => index.scopes[scope]!.cwd,
  session: ({ index }) => index.session,
};

/** Replies are deduplicated before the filters apply, so that filtered totals add up to the whole. */
export function addUp(segments: MarkedSegment[], asked: UsageSelection): UsageLine[] {
  const { by, since, until, calendar } = asked;
  const sinceMs = since === undefined ? -Infinity : calendar.startOf(since);
  const untilMs = until === undefined ? Infinity : calendar.startOf(until);
  const isTimed = since !== undefined || until !== undefined;
  // Deduplicate within each sender's rows, or one sender could take over another's replies.
  const replies = [...groupBy(segments, ({ index }) => index.sender).values()].flatMap((ofSender) => {
    const bySource = groupBy(ofSender, ({ index }) => index.source.toLowerCase());
    return Array.from(bySource, ([source, ofSource]) => COUNTINGS[usageFormatOf(source)!.counting](ofSource));
  });

  const lines = new Map<string | null, UsageLine>();
  let line: UsageLine | undefined;
  for (const ofSource of replies) {
    for (const reply of ofSource) {
      if (isTimed && !(reply.timeMs >= sinceMs && reply.timeMs < untilMs)) continue;
      if (allTokens(reply) === 0 || !asked.isWanted(reply.index, reply.scope)) continue;
      const key = KEYS[by](reply, calendar);
      if (line?.key !== key) lines.set(key, (line = lines.get(key) ?? { key, ...NO_TOKENS }));
      addTokens(line, reply);
    }
  }
  // A scope's cwd is stored unredacted, and may look like a secret.
  if (by === 'dir') for (const one of lines.values()) one.key &&= redact(one.key);
  return [...lines.values()].sort(
    (one, other) => (by === 'day' ? 0 : allTokens(other) - allTokens(one)) || byKey(one, other),
  );
}

function allTokens({ input, output, cacheRead, cacheWrite }: Tokens): number {
  return input + output + cacheRead + cacheWrite;
}

function byKey(one: UsageLine, other: UsageLine): number {
  return other.key === null || (one.key !== null && one.key < other.key) ? -1 : 1;
}
