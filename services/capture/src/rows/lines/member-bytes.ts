import { closingQuote } from '@weir/shared/contracts/json-bulk';

const QUOTE = 0x22;
const COLON = 0x3a;
const COMMA = 0x2c;
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];
const SPACES = [0x20, 0x09, 0x0a, 0x0d];

/**
 * The bytes of one member's value in a valid JSON object, exactly as written: parsing would lose big
 * integers and spelling. Of repeated names the last counts, as it does for `JSON.parse`.
 */
export function memberBytes(json: Buffer, name: string): Buffer | undefined {
  return membersOf(json).get(name);
}

/** Every member of a valid JSON object, in one pass. */
export function membersOf(json: Buffer): Map<string, Buffer> {
  const parts = elementsOf(json);
  const members = new Map<string, Buffer>();
  for (let at = 0; at < parts.length; at += 2)
    members.set(JSON.parse(parts[at]!.toString()) as string, parts[at + 1]!);
  return members;
}

/** The elements of a valid JSON array, as written. Of an object, its names and values in turn. */
export function elementsOf(json: Buffer): Buffer[] {
  const parts: Buffer[] = [];
  let depth = 0;
  let start = 0;
  for (let at = 0; at < json.length; at++) {
    const byte = json[at]!;
    const closes = byte === CLOSE_ARRAY || byte === CLOSE_OBJECT;
    if (byte === QUOTE) {
      at = closingQuote(json, at);
    } else if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) {
      if (++depth === 1) start = at + 1;
    } else if (closes || byte === COMMA || byte === COLON) {
      if (depth === 1) {
        const part = trimmed(json, start, at);
        if (part.length > 0) parts.push(part);
        start = at + 1;
      }
      if (closes) depth--;
    }
  }
  return parts;
}

function trimmed(json: Buffer, start: number, end: number): Buffer {
  while (SPACES.includes(json[start]!)) start++;
  while (SPACES.includes(json[end - 1]!)) end--;
  return json.subarray(start, end);
}
