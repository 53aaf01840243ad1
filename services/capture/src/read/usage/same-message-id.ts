import { groupBy, inTimeOrder, type PlacedMark } from './marked-segment';
import type { UserLines } from './user-lines';

/** The records of one reply, as written by one agent of one session. */
type Records = PlacedMark[];

/**
 * Finds the distinct replies among records that share a message id, and gives each one's last record. Usually they are
 * one reply and its copies, but a gateway may give all its replies one id.
 */
export function repliesAmong(records: PlacedMark[], userLines: UserLines): PlacedMark[] {
  const writers = groupBy(records, ({ index, agent, kind }) => `${kind} ${agent} ${index.session}`);
  const written = Array.from(writers.values(), (own) => splitReplies(own, userLines));
  const all = written.flat().sort((one, other) => rankOf(one[0]!) - rankOf(other[0]!));
  const isIdReused = written.some((replies) => replies.length > 1);
  return joinCopies(all, isIdReused).map(original);
}

/** The later of one writer's two records. One with an older time and no more output has merely arrived late. */
export function later(first: PlacedMark, second: PlacedMark): PlacedMark {
  return second.timeMs < first.timeMs && second.output <= first.output ? first : second;
}

/** Splits by request id, putting records without one with the least id. If none has one, splits at user lines. */
function splitReplies(records: PlacedMark[], userLines: UserLines): Records[] {
  const least = records.reduce((known, { link }) => Math.min(known, link || Infinity), Infinity);
  if (least < Infinity) return [...groupBy(records, ({ link }) => link || least).values()];
  const starts = new Map<PlacedMark, PlacedMark>();
  let before: PlacedMark | undefined;
  for (const record of inTimeOrder([...records])) {
    starts.set(record, before && !areParted(before, record, userLines) ? starts.get(before)! : record);
    before = record;
  }
  return [...groupBy(records, (record) => starts.get(record)).values()];
}

/** A tool result may be written in the middle of a reply, so it divides replies only if the context has changed. */
function areParted(first: PlacedMark, second: PlacedMark, userLines: UserLines): boolean {
  const [one, other] = [userLines.before(first), userLines.before(second)];
  if (one.prompts !== other.prompts) return true;
  return one.results !== other.results && contextOf(first) > 0 && contextOf(first) !== contextOf(second);
}

/** Groups the copies of each reply. `all` must have the originals first. */
function joinCopies(all: Records[], isIdReused: boolean): Records[][] {
  const replies: Records[][] = [];
  const bySign = new Map<string, Records[]>();
  for (const records of all) {
    const { offered, sought } = signsOf(records, isIdReused);
    let reply = sought.map((sign) => bySign.get(sign)).find(Boolean);
    if (!reply) replies.push((reply = []));
    reply.push(records);
    for (const sign of offered) bySign.set(sign, reply);
  }
  return replies;
}

/** Matching keys. Records are a copy of earlier ones if one of their `sought` keys is among those `offered`. */
function signsOf(records: Records, isIdReused: boolean): { offered: string[]; sought: string[] } {
  const last = records.reduce(later);
  const link = records.find((record) => record.link !== 0)?.link;
  const offered = records.map((record) => `time ${record.timeMs} ${contextOf(record)}`);
  if (!isIdReused) offered.push(`counts ${contextOf(last)} ${last.output}`);
  const sought = link ? [`request ${link}`] : [...offered];
  if (link) offered.push(`request ${link}`);

  // A sub-agent may repeat a reply under a new request id, and not always with all its counts.
  const repeats = isIdReused ? [] : [`output ${last.output}`, `context ${contextOf(last)}`];
  if (!Number.isNaN(last.timeMs)) repeats.push(`repeat ${last.timeMs} ${isIdReused ? last.output : ''}`);
  offered.push(...repeats);
  const rank = rankOf(last);
  if (rank > 0) sought.push(...repeats);

  // A parent's copy of its sub-agent's record has a time of its own.
  const wrapped = `agent ${last.agent} ${contextOf(last)} ${last.index.session}`;
  if (rank === 1) offered.push(wrapped);
  if (rank === 2 && !link) sought.push(wrapped);
  return { offered, sought };
}

/** Prefers the main agent's record, then the most output, one not marked as a copy, the oldest, the first session. */
function original(copies: Records[]): PlacedMark {
  return copies
    .map((records) => records.reduce(later))
    .sort(
      (one, other) =>
        Number(one.agent !== 0) - Number(other.agent !== 0) ||
        other.output - one.output ||
        Number(one.kind === 'copy') - Number(other.kind === 'copy') ||
        (one.timeMs || Infinity) - (other.timeMs || Infinity) ||
        (one.index.session < other.index.session ? -1 : 1),
    )[0]!;
}

/** 0 for the main agent's record, 1 for a sub-agent's own, 2 for a copy of a sub-agent's. */
function rankOf({ agent, kind }: PlacedMark): number {
  return agent === 0 ? 0 : kind === 'reply' ? 1 : 2;
}

/** The tokens that the model read, which are the same in each record of a reply. */
function contextOf({ input, cacheRead, cacheWrite }: PlacedMark): number {
  return input + cacheRead + cacheWrite;
}
