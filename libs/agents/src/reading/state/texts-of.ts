import { asList, asObject, asText } from '../../json';

/** The texts of a message or an output, which is a string or a list of blocks. */
export function textsOf(content: unknown): readonly string[] {
  if (typeof content === 'string') return [content];
  return asList(content)
    .map((block) => asText(asObject(block)?.text))
    .filter((text) => text !== undefined);
}
