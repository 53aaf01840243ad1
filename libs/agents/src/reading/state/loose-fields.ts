export interface LooseField {
  name: string;
  value: string;
  /** The text ends, or is damaged, before the value does. */
  cut: boolean;
}

const ESCAPES: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t' };

/**
 * The string fields of damaged JSON or of JavaScript, at any depth. Each string of a list is a field
 * under the list's name.
 */
export function* looseFields(text: string): Generator<LooseField> {
  const opening = /(?<![\w\\])(\w{1,64})["']?\s{0,8}:\s{0,8}(\[\s{0,8})?(?=["'`])/g;
  const comma = /\s{0,8},\s{0,8}(?=["'`])/y;
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    let start = opening.lastIndex;
    for (;;) {
      const end = endOfString(text, start);
      const closed = text[end] === text[start] && /^(?:[\s,}\])]|$)/.test(text.charAt(end + 1));
      yield { name: match[1] ?? '', value: unescaped(text.slice(start + 1, end)), cut: !closed };
      // The quote that ends a cut value may open the name of the next field.
      opening.lastIndex = end;
      comma.lastIndex = end + 1;
      if (!match[2] || !comma.test(text)) break;
      start = comma.lastIndex;
    }
  }
}

function endOfString(text: string, start: number): number {
  const quote = text[start];
  let at = start + 1;
  while (at < text.length && text[at] !== quote && text[at] !== '\0') at += text[at] === '\\' ? 2 : 1;
  return at;
}

/** An escape that was cut off is dropped. */
export function unescaped(text: string): string {
  return text.replace(/\\(?:u([\da-fA-F]{4})|([^]?))/g, (_, code: string | undefined, char: string) =>
    code === undefined ? (ESCAPES[char] ?? char) : String.fromCharCode(parseInt(code, 16)),
  );
}
