import { asList, asObject, asText } from '@weir/agents/json';
import { dataOf, typeOf } from '../rows/row-head';

const TITLE_CHARACTERS = 120;
/** What a client puts in the user's mouth: tagged notes, and the project's instructions. */
const NOT_TYPED = /^\s*(<[a-z][\w-]*[\s>]|# AGENTS\.md|Caveat: )/;
const PROMPT_TYPES: (string | null)[] = ['user', 'response_item', 'message'];

/** Of some of a session's rows, in order: the last name that it was given, else its first prompt. */
export class Title {
  private chosen: string | undefined;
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

  /** `retells` is its scope's: a name is never in any other row. */
  read(line: Buffer, retells: boolean): void {
    if (!retells && this.prompt !== undefined) return;
    const type = typeOf(line);
    const data = (): Record<string, unknown> => asObject(JSON.parse(dataOf(line).toString())) ?? {};
    if (type === 'custom-title') this.chosen = asText(data().customTitle) ?? this.chosen;
    else if (type === 'ai-title') this.suggested = asText(data().aiTitle) ?? this.suggested;
    else if (PROMPT_TYPES.includes(type)) this.prompt ??= promptIn(data());
  }
}

function promptIn(data: Record<string, unknown>): string | undefined {
  const { role, content } = asObject(data.message ?? data.payload) ?? data;
  if (role !== 'user' || data.isMeta || data.isCompactSummary) return undefined;
  const texts = [content, ...asList(content).map((block) => asObject(block)?.text)];
  return texts.map(asText).find((text) => text?.trim() && !NOT_TYPED.test(text));
}
