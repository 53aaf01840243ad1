import { hash } from 'node:crypto';

/** A seeded stream of numbers (sfc32). Streams of different names are unrelated. */
export class Random {
  private readonly state: Uint32Array;

  constructor(name: string) {
    this.state = new Uint32Array(Uint8Array.from(hash('sha256', name, 'buffer')).buffer, 0, 4);
  }

  /** From 0 up to, and not including, 1. */
  next(): number {
    const [a, b, c, count] = this.state as unknown as [number, number, number, number];
    const sum = (a + b + count) >>> 0;
    this.state.set([b ^ (b >>> 9), c + (c << 3), ((c << 21) | (c >>> 11)) + sum, count + 1]);
    return sum / 2 ** 32;
  }

  chance(share: number): boolean {
    return this.next() < share;
  }

  /** A whole number, both ends included. */
  between(least: number, most: number): number {
    return least + Math.floor(this.next() * (most - least + 1));
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.between(0, items.length - 1)]!;
  }

  bytes(count: number): Buffer {
    return Buffer.from(Array.from({ length: count }, () => this.between(0, 255)));
  }
}
