import type { Detector, SecretSpan } from './detector';

/** Four characters in and around a keyword. */
interface Sample {
  bytes: number;
  /** Leaves out the letter case, and characters that are not the keyword's. */
  mask: number;
  /** How far into the keyword they start. */
  offset: number;
  keyword: number[];
  detector: Detector;
}

export type SpansByDetector = Map<Detector, SecretSpan[]>;

const CASE_BIT = 0x20;
/** The commonest first, in prose and code. */
const BY_FREQUENCY = 'etnoairs "hlcmupdbf_g.y-wvkxzjq';
const ANY_CHARACTER = [...Array(256).keys()].filter((code) => code & CASE_BIT);
const CHUNK_BYTES = 1 << 15;
/** Looked up once: in a sandbox such as Jest's, each use of a global is slow. */
const { imul } = Math;

/** Sixteen bits for the three low bytes, in any letter case. The multiplier's last byte drops the fourth. */
function hash(bytes: number): number {
  return imul(bytes | 0x202020, 0x9e377900) >>> 16;
}

function rarity(code: number): number {
  const rank = BY_FREQUENCY.indexOf(String.fromCharCode(code));
  return rank < 0 ? BY_FREQUENCY.length : rank;
}

/**
 * The text is sampled four characters at a time, at even places. So a keyword needs two samples, one apart:
 * the rarest pair that it holds or, if it is short, a pair that reaches past its ends.
 */
function sampleOffsets(codes: number[]): number[] {
  if (codes.length === 3) return [-1, 0];
  const ranks = codes.map(rarity);
  const score = (start: number): number => ranks.slice(start, start + 4).reduce((sum, rank) => sum + rank);
  const scores = ranks.slice(4).map((_, start) => Math.min(score(start), score(start + 1)));
  const best = Math.max(0, scores.indexOf(Math.max(...scores)));
  return [best, best + 1];
}

/** Lists the places in a chunk where a sample may be, and returns their number. Most of the time is spent here. */
function listCandidates(view: DataView, end: number, followers: Int32Array, places: Uint16Array): number {
  let count = 0;
  for (let at = 0; at < end; at += 4) {
    const one = view.getInt32(at, true);
    const two = view.getInt32(at + 2, true);
    const first = followers[hash(one)]! >> (one >> 24);
    const second = followers[hash(two)]! >> (two >> 24);
    if (((first | second) & 1) === 0) continue;
    if (first & 1) places[count++] = at;
    if (second & 1) places[count++] = at + 2;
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
  found: SpansByDetector | undefined,
  detector: Detector,
  text: string,
  at: number,
): SpansByDetector | undefined {
  const spans = found?.get(detector);
  // No detector reads what it has already passed.
  if (spans && at < spans.at(-1)!.end) return found;
  const more = detector.read(text, at);
  if (!more?.length) return found;
  if (!spans) return (found ?? new Map<Detector, SecretSpan[]>()).set(detector, more);
  for (const span of more) spans.push(span);
  return found;
}

/** One pass with one table look-up for two characters, however many keywords there are. */
export class KeywordScan {
  /** By the hash of three characters: a bit for each fourth that a keyword goes on with, by its low five bits. */
  private readonly followers = new Int32Array(1 << 16);
  private readonly bucketOf = new Uint16Array(1 << 16);
  private readonly buckets: Sample[][] = [[]];
  /** A buffer is read faster than a string. The spare bytes let the last read run over. */
  private readonly chunk = Buffer.alloc(CHUNK_BYTES + 8);
  private readonly view = new DataView(this.chunk.buffer, this.chunk.byteOffset, this.chunk.length);
  private readonly places = new Uint16Array(CHUNK_BYTES / 2);

  constructor(detectors: Detector[]) {
    for (const detector of detectors) {
      for (const text of detector.keywords) {
        const keyword = [...text].map((character) => character.charCodeAt(0) | CASE_BIT);
        for (const offset of sampleOffsets(keyword)) this.add(keyword, offset, detector);
      }
    }
  }

  private add(keyword: number[], offset: number, detector: Detector): void {
    const codes = [0, 1, 2, 3].map((index) => keyword[offset + index]);
    const mask = Buffer.from(codes.map((code) => (code ? ~CASE_BIT : 0))).readInt32LE();
    const bytes = Buffer.from(codes.map((code) => code ?? 0)).readInt32LE() & mask;
    const sample = { bytes, mask, offset, keyword, detector };
    const followers = codes[3] ? 1 << codes[3] : -1;
    for (const slot of new Set((codes[0] ? [0] : ANY_CHARACTER).map((first) => hash(bytes | first)))) {
      this.followers[slot]! |= followers;
      this.bucketOf[slot] ||= this.buckets.push([]) - 1;
      this.buckets[this.bucketOf[slot]]!.push(sample);
    }
  }

  /** What each detector found, for those that found anything. */
  find(text: string): SpansByDetector | undefined {
    const { chunk, view, followers, places, bucketOf, buckets } = this;
    let found: SpansByDetector | undefined;
    for (let base = 0; base < text.length; base += CHUNK_BYTES) {
      // Three more, so that what starts in this chunk is whole in it.
      const written = chunk.write(text.slice(base, base + CHUNK_BYTES + 3), 0, 'latin1');
      const count = listCandidates(view, Math.min(CHUNK_BYTES, written), followers, places);
      for (let index = 0; index < count; index++) {
        const at = places[index]!;
        const bytes = view.getInt32(at, true);
        for (const sample of buckets[bucketOf[hash(bytes)]!]!) {
          if ((bytes & sample.mask) !== sample.bytes) continue;
          const start = base + at - sample.offset;
          if (occursAt(text, start, sample.keyword))
            found = withFindings(found, sample.detector, text, start);
        }
      }
    }
    return found;
  }
}
