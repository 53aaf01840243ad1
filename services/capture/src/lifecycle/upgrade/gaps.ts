import { clientOf } from '@weir/agents/clients';
import { asObject, asText } from '@weir/agents/json';
import { messageHash } from '@weir/shared/store/segments';
import type { ParsedRow } from './stored-row';

/** Where an agent's rows may be missing. */
export interface RowGap {
  /** How many of the session's stored rows come before it. */
  at: number;
  agent: string | undefined;
  time: string | null;
  /** The cwds of the rows on either side. */
  cwds: (string | null)[];
  /** The client's cwd can change within a turn. */
  hasTurns: boolean;
  /**
   * - `within-turn`: the model was at work here before it, and goes on after it.
   * - `before-turn`: the user's next prompt follows.
   * - `opening`: the agent's first rows are missing.
   * - `unknown`: nothing tells, or nothing follows.
   */
  kind: 'within-turn' | 'before-turn' | 'opening' | 'unknown';
}

/** The facts that place a row among its agent's rows. */
interface Mark {
  at: number;
  time: string | null;
  cwd: string | null;
  speaker?: 'user' | 'model';
  hasTurns: boolean;
  message?: string;
  parent?: string;
  ordinal?: number;
}

/** Finds the gaps in a session that is known to have lost rows. */
export class GapFinder {
  private readonly byAgent = new Map<string | undefined, Mark[]>();
  private readonly messages = new Set<string>();
  private rows = 0;

  add({ index, scope, head, data }: ParsedRow): void {
    const client = clientOf(index.source.toLowerCase());
    const line = (client && asObject(JSON.parse(data.toString()))) ?? {};
    const { agent, isPrompt, calls, answers, continuesTurn } = client?.reader.contextOf(line, '') ?? {};
    const role = asObject(line.message ?? line.payload)?.role;
    const isOfTurn = role === 'assistant' || role === 'user' || (calls ?? answers) !== undefined;
    const [message, parent] = [line.uuid, line.parentUuid].map((id) => {
      const text = asText(id);
      return text && messageHash(text).join();
    });
    if (message) this.messages.add(message);
    const mark: Mark = {
      at: this.rows++,
      time: head.time,
      cwd: scope.cwd,
      speaker: isPrompt ? 'user' : isOfTurn ? 'model' : undefined,
      hasTurns: continuesTurn !== undefined,
      message,
      parent,
      ordinal: typeof line.ordinal === 'number' ? line.ordinal : undefined,
    };
    if (!this.byAgent.get(agent)?.push(mark)) this.byAgent.set(agent, [mark]);
  }

  /** The gaps in order. `lists` hold the hashes of each append's messages, including the ignored ones. */
  find(lists: Uint32Array[]): RowGap[] {
    if (this.rows === 0)
      return [{ at: 0, agent: undefined, time: null, cwds: [null], hasTurns: false, kind: 'before-turn' }];
    const { followsLoss, hasLostEnd } = this.lossesIn(lists);
    const threads = Array.from(this.byAgent, ([agent, all]) => {
      const chain = all.filter(({ message, ordinal }) => (message ?? ordinal) !== undefined);
      const isAfterGap = ({ message = '', parent, ordinal = 0 }: Mark, place: number): boolean =>
        followsLoss.has(message) ||
        (parent !== undefined && !this.messages.has(parent)) ||
        ordinal > (chain[place - 1]?.ordinal ?? -1) + 1;
      const places = [...chain.keys()].filter((place) => isAfterGap(chain[place]!, place));
      return { agent, first: all[0]!, chain, places };
    });

    const isUntold = !hasLostEnd && threads.every(({ places }) => places.length === 0);
    return threads
      .flatMap(({ agent, first, chain, places }) => {
        const isNumbered = chain[0]?.ordinal !== undefined;
        // With no evidence, put the gap as early as it may have been.
        if (isUntold && !isNumbered) return { ...gapAt(0, [first], first, agent), kind: 'unknown' as const };
        const ends = (hasLostEnd || isUntold) && chain.length > 0 ? [chain.length] : [];
        return [...places, ...ends].map((place) => gapAt(place, chain, first, agent));
      })
      .sort((one, other) => one.at - other.at);
  }

  private lossesIn(lists: Uint32Array[]): { followsLoss: Set<string>; hasLostEnd: boolean } {
    const followsLoss = new Set<string>();
    let hasLostEnd = false;
    for (const hashes of lists) {
      for (let at = 0; at < hashes.length; at += 2) {
        const message = `${hashes[at]},${hashes[at + 1]}`;
        const isStored = this.messages.has(message);
        // A loss at the end of one list carries over, because the next list may continue the same file.
        if (isStored && hasLostEnd) followsLoss.add(message);
        hasLostEnd = !isStored;
      }
    }
    return { followsLoss, hasLostEnd };
  }
}

function gapAt(place: number, chain: Mark[], first: Mark, agent: string | undefined): RowGap {
  const [before, after] = [chain[place - 1], chain[place]];
  let next = place;
  while (chain[next] && !chain[next]!.speaker) next++;
  const speaker = chain[next]?.speaker;
  return {
    at: before ? before.at + 1 : first.at,
    agent,
    time: before?.time ?? null,
    cwds: [...new Set([before, after].flatMap((mark) => (mark ? [mark.cwd] : [])))],
    hasTurns: first.hasTurns,
    kind: speaker === 'user' ? 'before-turn' : !speaker ? 'unknown' : before ? 'within-turn' : 'opening',
  };
}
