import { asList, asObject, asText } from './json';

/** What one line offers as its session's title, from the best to the least. */
export interface TitleParts {
  /** A name that the user gave. */
  chosen?: string;
  /** A name that the agent gave. */
  suggested?: string;
  /** What the user typed. */
  prompt?: string;
}

/** Clients put tagged notes in the user's mouth. */
const TAGGED = /^\s*<[a-z][\w-]*[\s>]/;

/** The texts of a message's content, less those that are blank or tagged. */
export function untaggedTexts(content: unknown): string[] {
  return [content, ...asList(content).map((block) => asObject(block)?.text)]
    .flatMap((text) => asText(text) ?? [])
    .filter((text) => text.trim() !== '' && !TAGGED.test(text));
}
