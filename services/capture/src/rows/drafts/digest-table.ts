import { randomInt } from 'node:crypto';

const FIRST_ENTRIES = 8;
/** A sender chooses some digests, and must not be able to make them share a slot. */
const SEED = randomInt(2 ** 32);

/** A map from hexadecimal digests of one length to positive integers, in a fifth of a `Map`'s memory. */
export class DigestTable {
  size = 0;
  /** Each is a digest's words, and then its value. */
  private entries: Uint32Array;
  /** Entry numbers from 1, by open addressing. At most half are taken. */
  private slots = new Uint32Array(2 * FIRST_ENTRIES);
  private readonly words: number;

  constructor(hexDigits: 24 | 40) {
    this.words = hexDigits / 8;
    this.entries = new Uint32Array((FIRST_ENTRIES + 1) * (this.words + 1));
  }

  /** Zero for a digest that has no value. */
  get(digest: string): number {
    const entry = this.slots[this.slotFor(digest)]!;
    return entry === 0 ? 0 : this.entries[entry * (this.words + 1) + this.words]!;
  }

  set(digest: string, value: number): void {
    const at = this.valueAt(digest);
    this.entries[at] = value;
  }

  /** Adds one to its value, and gives the value that it had. */
  count(digest: string): number {
    const at = this.valueAt(digest);
    return this.entries[at]!++;
  }

  private valueAt(digest: string): number {
    if (2 * this.size === this.slots.length) this.grow();
    const slot = this.slotFor(digest);
    const width = this.words + 1;
    if (this.slots[slot] === 0) {
      this.slots[slot] = ++this.size;
      this.entries.copyWithin(this.size * width, 0, this.words);
    }
    return this.slots[slot]! * width + this.words;
  }

  /** Leaves the digest in entry 0, which is kept for this. */
  private slotFor(digest: string): number {
    for (let at = 0; at < this.words; at++) {
      let word = 0;
      for (let digit = 8 * at; digit < 8 * at + 8; digit++) {
        const code = digest.charCodeAt(digit);
        word = (word << 4) | ((code & 15) + 9 * (code >> 6));
      }
      this.entries[at] = word;
    }
    return this.slotOf(0);
  }

  /** The slot that holds the same digest as this entry, or the free one where it belongs. */
  private slotOf(entry: number): number {
    const { entries, slots, words } = this;
    const start = entry * (words + 1);
    let hash = SEED;
    for (let at = 0; at < words; at++) {
      hash = Math.imul(hash ^ entries[start + at]!, 0x9e3779b1);
      hash = Math.imul(hash ^ (hash >>> 15), 0x85ebca6b);
      hash ^= hash >>> 13;
    }
    for (; ; hash++) {
      const slot = hash & (slots.length - 1);
      const other = slots[slot]! * (words + 1);
      if (other === 0) return slot;
      let same = 0;
      while (same < words && entries[other + same] === entries[start + same]) same++;
      if (same === words) return slot;
    }
  }

  private grow(): void {
    const entries = new Uint32Array((2 * this.size + 1) * (this.words + 1));
    entries.set(this.entries);
    this.entries = entries;
    this.slots = new Uint32Array(4 * this.size);
    for (let entry = 1; entry <= this.size; entry++) this.slots[this.slotOf(entry)] = entry;
  }
}
