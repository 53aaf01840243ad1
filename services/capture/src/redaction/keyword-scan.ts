import type { Detector, Span } from './detector';

interface Keyword {
  folded: number[];
  /** How far into the keyword its rarest stretch starts. */
  offset: number;
  detector: Detector;
}

export type Findings = Map<Detector, Span[]>;

const CASE_BIT = 0x20;
/** The commonest first, in prose and code. */
const BY_FREQUENCY = 'etnoairs "hlcmupdbf_g.y-wvkxzjq';
const CHUNK_BYTES = 1 << 15;

/** Sixteen bits for the three low bytes, in any letter case. The multiplier's last byte drops the fourth. */
function hash(bytes: number): number {
  return Math.imul(bytes | 0x202020, 0x9e377900) >>> 16;
}

function rarity(code: number): number {
  const rank = BY_FREQUENCY.indexOf(String.fromCharCode(code));
  return rank < 0 ? BY_FREQUENCY.length : rank;
}

function startOfRarestFour(codes: number[]): number {
  const ranks = codes.map(rarity);
  const scores = ranks
    .slice(3)
    .map((_, start) => ranks.slice(start, start + 4).reduce((sum, rank) => sum + rank));
  return Math.max(0, scores.indexOf(Math.max(...scores)));
}

/**
 * Lists the places in a chunk where a keyword may be, and returns their number. Most of the redactor's time
 * is spent here, so it reads four bytes a round and calls nothing.
 */
function listCandidates(view: DataView, end: number, followers: Int32Array, places: Uint16Array): number {
  let count = 0;
  for (let at = 0, next = view.getInt32(0, true); at < end; at += 4) {
    const word = next;
    next = view.getInt32(at + 4, true);
    const first = followers[hash(word)]! >> (word >> 24);
    const second = followers[hash(word >> 8)]! >> next;
    const third = followers[hash((word >>> 16) | (next << 16))]! >> (next >> 8);
    const fourth = followers[hash((word >>> 24) | (next << 8))]! >> (next >> 16);
    if (((first | second | third | fourth) & 1) === 0) continue;
    if (first & 1) places[count++] = at;
    if (second & 1) places[count++] = at + 1;
    if (third & 1) places[count++] = at + 2;
    if (fourth & 1) places[count++] = at + 3;
  }
  return count;
}

function occursAt(text: string, at: number, folded: number[]): boolean {
  if (at < 0 || at + folded.length > text.length) return false;
  for (let index = 0; index < folded.length; index++) {
    if ((text.charCodeAt(at + index) | CASE_BIT) !== folded[index]) return false;
  }
  return true;
}

function withFindings(
  found: Findings | undefined,
  detector: Detector,
  text: string,
  at: number,
): Findings | undefined {
  const spans = found?.get(detector);
  // No detector reads what it has already passed.
  if (spans && at < spans.at(-1)!.end) return found;
  const more = detector.read(text, at);
  if (!more?.length) return found;
  if (!spans) return (found ?? new Map<Detector, Span[]>()).set(detector, more);
  for (const span of more) spans.push(span);
  return found;
}

/** One pass with one table look-up a character, however many keywords there are. */
export class KeywordScan {
  /** By the hash of three characters: a bit for each fourth that a keyword goes on with, by its low five bits. */
  private readonly followers = new Int32Array(1 << 16);
  private readonly keywords = new Map<number, Keyword[]>();
  /** A buffer is read faster than a string. The spare bytes let the last read run over. */
  private readonly chunk = Buffer.alloc(CHUNK_BYTES + 8);
  private readonly view = new DataView(this.chunk.buffer, this.chunk.byteOffset, this.chunk.length);
  private readonly places = new Uint16Array(CHUNK_BYTES);

  constructor(detectors: Detector[]) {
    for (const detector of detectors) {
      for (const keyword of detector.keywords) {
        const folded = [...keyword].map((character) => character.charCodeAt(0) | CASE_BIT);
        const offset = startOfRarestFour(folded);
        const slot = hash(Buffer.from(folded).readUIntLE(offset, 3));
        const fourth = folded[offset + 3];
        this.followers[slot]! |= fourth === undefined ? -1 : 1 << fourth;
        this.keywords.set(slot, [...(this.keywords.get(slot) ?? []), { folded, offset, detector }]);
      }
    }
  }

  /** What each detector found, for those that found anything. */
  find(text: string): Findings | undefined {
    const { chunk, view, followers, places, keywords } = this;
    let found: Findings | undefined;
    for (let base = 0; base < text.length; base += CHUNK_BYTES) {
      // Three more, so that what starts in this chunk is whole in it.
      const written = chunk.write(text.slice(base, base + CHUNK_BYTES + 3), 0, 'latin1');
      const count = listCandidates(view, Math.min(CHUNK_BYTES, written), followers, places);
      for (let index = 0; index < count; index++) {
        const at = places[index]!;
        for (const { folded, offset, detector } of keywords.get(hash(view.getInt32(at, true)))!) {
          const start = base + at - offset;
          if (occursAt(text, start, folded)) found = withFindings(found, detector, text, start);
        }
      }
    }
    return found;
  }
}
