import type { LineContext } from '@weir/agents/context';
import { asObject, type JsonObject } from '@weir/agents/json';
import type { ParsedRow } from './stored-row';

/** Far more than a model makes at once. */
const MAX_CALLS = 256;

export type CallPlaces = Pick<ParsedRow, 'scope' | 'head'>;

/** One transcript's calls that have no result yet. A result that was damaged is not stored, but the model saw it. */
export class OpenCalls {
  private readonly calls = new Map<string, CallPlaces & { reply: unknown }>();

  /** Takes in a line, and returns the calls whose results should have come before it. */
  follow({ scope, head, data }: ParsedRow, line: JsonObject, { calls, answers }: LineContext): CallPlaces[] {
    const { id: reply, role } = asObject(line.message ?? line.payload) ?? {};
    const missed: CallPlaces[] = [];
    for (const [id, call] of this.calls) {
      // One reply may be several lines.
      const isLater = role === 'assistant' && (reply === undefined ? !calls : reply !== call.reply);
      if (isLater) missed.push(call);
      if (isLater || (answers !== undefined && data.includes(id))) this.calls.delete(id);
    }
    if (scope.paths && this.calls.size < MAX_CALLS)
      for (const id of calls ?? []) this.calls.set(id, { scope, head, reply });
    return missed;
  }
}
