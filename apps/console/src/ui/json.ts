const LONGEST_PARSED = 16 * 2 ** 20;
const LONGEST_INDENTED = 2 ** 20;
const DEEPEST_INDENT = 16;
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\}|\[\]|[{}[\],:]|\s+/g;

/** Undefined for what is not JSON, or is so long that parsing it would hold up the page. */
export function tryParseJson(text: string): unknown {
  try {
    return text.length > LONGEST_PARSED ? undefined : JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Changes only white space, so that big integers and repeated keys stay as they were recorded. */
export function indentJson(text: string): string {
  if (text.length > LONGEST_INDENTED || tryParseJson(text) === undefined) return text;
  let depth = 0;
  const newLine = (by: number): string => `\n${'  '.repeat(Math.min((depth += by), DEEPEST_INDENT))}`;
  return text.replace(TOKEN, (token) => {
    if (token === '{' || token === '[') return token + newLine(1);
    if (token === '}' || token === ']') return newLine(-1) + token;
    if (token === ',') return token + newLine(0);
    return token === ':' ? ': ' : token.trim();
  });
}
