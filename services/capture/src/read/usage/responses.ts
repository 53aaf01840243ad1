import { tokensKey } from '@weir/agents/usage';
import { groupBy, type ModelReply } from './marked-segment';

interface Line {
  reply: ModelReply;
  isShown: boolean;
}

/**
 * A thread's responses, each once. A client may write a record of one, a token event with the same counts, or both.
 */
export class Responses {
  private readonly events: Line[] = [];
  private readonly records = new Map<number, Line>();

  addEvent(reply: ModelReply, isShown: boolean): void {
    this.events.push({ reply, isShown });
  }

  addRecord(id: number, reply: ModelReply, isShown: boolean): void {
    if (!this.records.get(id)?.isShown) this.records.set(id, { reply, isShown });
  }

  /** Each shown response once: its record if that is shown, or else its event. */
  shown(): ModelReply[] {
    const unpaired = groupBy(this.records.values(), ({ reply }) => tokensKey(reply));
    const lines = [...this.records.values()];
    for (const event of this.events.toReversed()) {
      const record = unpaired.size > 0 ? unpaired.get(tokensKey(event.reply))?.pop() : undefined;
      if (!record?.isShown) lines.push(event);
    }
    return lines.filter(({ isShown }) => isShown).map(({ reply }) => reply);
  }
}
