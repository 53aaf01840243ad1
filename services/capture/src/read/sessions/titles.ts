import { claudeCodeTitle } from '@weir/agents/claude-code/titles';
import { codexTitle, NAME_TYPE } from '@weir/agents/codex/titles';
import { asObject, isObject } from '@weir/agents/json';
import { dataOf, timeOf, typeOf } from '../../rows/drafts/row-head';

const TITLE_CHARACTERS = 120;
const CLAUDE_NAME_TYPES: (string | null)[] = ['custom-title', 'ai-title'];
const NAME_TYPES = [...CLAUDE_NAME_TYPES, NAME_TYPE];
const PROMPT_TYPES: (string | null)[] = ['user', 'response_item', 'message'];

/** Of some of a session's rows, in order: the last name that it was given, else its first prompt. */
export class Title {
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

  /** `retells` is its scope's: a name is never in any other row. */
  read(line: Buffer, retells: boolean): void {
    if (!retells && this.prompt !== undefined) return;
    const type = typeOf(line);
    if (!PROMPT_TYPES.includes(type) && !(type === 'event_msg' ? retells : NAME_TYPES.includes(type))) return;
    const data = asObject(JSON.parse(dataOf(line).toString())) ?? {};
    const isClaudes = CLAUDE_NAME_TYPES.includes(type) || isObject(data.message);
    const { chosen, suggested, prompt } = isClaudes ? claudeCodeTitle({ ...data, type }) : codexTitle(data);
    if (data.isSidechain) this.subagentLines++;
    this.suggested = suggested ?? this.suggested;
    this.prompt ??= prompt;
    // A backfill brings older names after newer ones.
    const time = timeOf(line) ?? this.chosenAt;
    if (chosen !== undefined && time >= this.chosenAt) [this.chosen, this.chosenAt] = [chosen, time];
  }
}
