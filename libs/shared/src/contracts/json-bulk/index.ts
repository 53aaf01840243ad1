/** Once parsed, each takes up to 100 bytes, so 64 MiB of brackets would take 3 GB. */
export const MAX_CONTAINERS = 8_000_000;
export const TOO_MANY_CONTAINERS = 'is over the limit of 8 million objects and arrays';

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];

export interface Bulk {
  /** Objects and arrays. */
  containers: number;
  depth: number;
}

/** What parsing some text would build, found without building it. The text need not be valid JSON. */
export function bulkOf(json: Buffer): Bulk {
  const bulk = { containers: 0, depth: 0 };
  for (let at = 0, depth = 0; at < json.length; at++) {
    const byte = json[at];
    if (byte === QUOTE) at = closingQuote(json, at);
    else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) depth--;
    else if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) {
      bulk.containers++;
      bulk.depth = Math.max(bulk.depth, ++depth);
    }
  }
  return bulk;
}

/** Free for text that is too short to open and close so many. */
export function hasTooManyContainers(json: Buffer): boolean {
  return json.length > 2 * MAX_CONTAINERS && bulkOf(json).containers > MAX_CONTAINERS;
}

/** Where the string that starts at `opening` ends, or else the text. */
export function closingQuote(json: Buffer, opening: number): number {
  // A call to `indexOf` costs more than going through a short string.
  let at = opening + 1;
  for (const near = Math.min(at + 64, json.length); at < near; at += json[at] === BACKSLASH ? 2 : 1)
    if (json[at] === QUOTE) return at;
  for (at = json.indexOf(QUOTE, at); at >= 0; at = json.indexOf(QUOTE, at + 1)) {
    let before = at - 1;
    while (json[before] === BACKSLASH) before--;
    if ((at - before) % 2 === 1) return at;
  }
  return json.length;
}
