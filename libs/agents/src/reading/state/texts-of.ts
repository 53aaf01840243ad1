import { asList, asObject, asText } from '../../json';

/** Of a message or an output, which is text or a list of blocks. */
export function textsOf(content: unknown): readonly string[] {
  if (typeof content === 'string') return [content];
  return asList(content)
    .map((block) => asText(asObject(block)?.text))
    .filter((text) => text !== undefined);
}
