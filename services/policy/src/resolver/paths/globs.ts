const GLOB = /[*?[{]/;
const MAX_ALTERNATIVES = 64;
const LONGEST_EXPANDED = 4096;

export function isGlob(text: string): boolean {
  return GLOB.test(text);
}

/** The text itself, which may be a real name, and what its `{a,b}` lists stand for. */
export function alternatives(text: string): string[] {
  const open = text.indexOf('{');
  if (open < 0) return [text];
  const tooMany = [text, `${text.slice(0, open)}**`];
  if (text.length > LONGEST_EXPANDED) return tooMany;

  const expanded = new Set([text]);
  const waiting = [text];
  for (const one of waiting) {
    const list = [...one.matchAll(/\{[^{}]*\}/g)].find(([braces]) => /,|\.\./.test(braces));
    if (!list) {
      expanded.add(one);
      continue;
    }
    const items = list[0].slice(1, -1);
    // Without a comma it is a range, such as {1..9}.
    for (const item of items.includes(',') ? items.split(',') : ['*']) {
      waiting.push(one.slice(0, list.index) + item + one.slice(list.index + list[0].length));
    }
    if (waiting.length > MAX_ALTERNATIVES) return tooMany;
  }
  return [...expanded];
}

/**
 * Whether a pattern could match the directory or something in it, or, if `isRecursive`, one of its ancestors. It errs
 * towards yes: `*` matches a leading dot, and `[…]` any character.
 */
export function couldReach(pattern: string[], directory: string[], isRecursive: boolean): boolean {
  for (const [index, name] of directory.entries()) {
    const part = pattern[index];
    if (part === undefined) return isRecursive;
    if (part.includes('**')) return matchesName(`${part.slice(0, part.indexOf('**'))}*`, name);
    if (part !== name && !matchesName(part, name)) return false;
  }
  return true;
}

/** Not a regular expression, whose backtracking a pattern from a transcript could make exponential. */
export function matchesName(pattern: string, name: string): boolean {
  const characters = [...name];
  // The lengths of the name's prefixes that the pattern so far can match, in rising order.
  let lengths = [0];
  for (let at = 0; at < pattern.length;) {
    const shortest = lengths[0];
    if (shortest === undefined) return false;
    const symbol = String.fromCodePoint(pattern.codePointAt(at) ?? 0);
    const classEnd = symbol === '[' ? endOfClass(pattern, at) : -1;
    if (symbol !== '*') {
      const isAny = symbol === '?' || classEnd >= 0;
      lengths = lengths
        .filter((n) => n < characters.length && (isAny || characters[n] === symbol))
        .map((n) => n + 1);
    } else if (pattern[at - 1] !== '*') {
      lengths = Array.from({ length: characters.length - shortest + 1 }, (_, more) => shortest + more);
    }
    at = classEnd >= 0 ? classEnd + 1 : at + symbol.length;
  }
  return lengths.includes(characters.length);
}

function endOfClass(pattern: string, open: number): number {
  const named = pattern.startsWith('[[:', open) ? pattern.indexOf(':]]', open) : -1;
  return named >= 0 ? named + 2 : pattern.indexOf(']', open + 2);
}
