import { ANY_FORMAT } from '@weir/agents/any-format';
import { clientOf } from '@weir/agents/clients';
import type { ConversationEvent } from '@weir/agents/events';
import { asObject } from '@weir/agents/json';
import { dataOf, timeOf, typeOf } from '../../rows/drafts/row-head';

const TITLE_CHARACTERS = 120;

/** Fed a session's rows in order, finds its title: the last name that it was given, or else its first prompt. */
export class TitleFinder {
  /** How many of the user lines so far were a sub-agent's. */
  subagentLines = 0;
  private chosen: string | undefined;
  private chosenAt = '';
  private suggested: string | undefined;
  private prompt: string | undefined;

  get text(): string | null {
    const text = this.chosen ?? this.suggested ?? this.prompt;
    if (text === undefined) return null;
    const words = text
      .trim()
      .slice(0, 10 * TITLE_CHARACTERS)
      .replace(/\s+/g, ' ');
    const characters = [...words];
    return characters.length > TITLE_CHARACTERS
      ? `${characters.slice(0, TITLE_CHARACTERS - 1).join('')}…`
      : words;
  }

  /** `retells` comes from the row's scope. Only such rows can hold a name. */
  read(source: string, line: Buffer, retells: boolean): void {
    if (!retells && this.prompt !== undefined) return;
    const format = clientOf(source)?.conversation ?? ANY_FORMAT;
    const type = typeOf(line);
    if (type === null || !format.titleRowTypes.includes(type)) return;
    // A sender may give the type in the row alone.
    const events = format.eventsOf({ type, ...asObject(JSON.parse(dataOf(line).toString())) });
    if (events.some(({ agent }) => agent !== undefined)) this.subagentLines++;
    for (const event of events) {
      if (event.kind !== 'title') this.prompt ??= typedIn(event);
      else if (event.by === 'model') this.suggested = event.text;
      else this.choose(event.text, timeOf(line) ?? this.chosenAt);
    }
  }

  /** Goes by time, because a backfill brings older names after newer ones. */
  private choose(name: string, time: string): void {
    if (time >= this.chosenAt) [this.chosen, this.chosenAt] = [name, time];
  }
}

/** No person wrote a sub-agent's prompt, and a fork may replay the screen's copy of its parent's. */
function typedIn(event: ConversationEvent): string | undefined {
  if (event.kind !== 'prompt' || event.agent !== undefined || event.copy === 'screen') return undefined;
  return (event.typed ?? event.text).trim() || undefined;
}
