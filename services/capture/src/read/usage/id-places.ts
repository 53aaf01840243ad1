import { randomInt } from 'node:crypto';

/** Random, so that no sender can choose ids that collide. */
const [LOW_FACTOR, HIGH_FACTOR] = [randomInt(2 ** 31) | 1, randomInt(2 ** 31) | 1];

/** Numbers digests from 0, in the order that they first come. A `Map` would be half the cost of a count. */
export class IdPlaces {
  private size = 0;
  private readonly shift: number;
  private readonly ids: Float64Array;
  /** One more than a place, so that 0 is free. */
  private readonly slots: Uint32Array;

  constructor(mostIds: number) {
    this.shift = Math.clz32(mostIds + 1) - 1;
    this.ids = new Float64Array(mostIds);
    this.slots = new Uint32Array(2 ** (32 - this.shift));
  }

  of(id: number): number {
    const { ids, slots } = this;
    let slot = (Math.imul(id, LOW_FACTOR) + Math.imul(id / 2 ** 32, HIGH_FACTOR)) >>> this.shift;
    for (; slots[slot] !== 0; slot = (slot + 1) & (slots.length - 1))
      if (ids[slots[slot]! - 1] === id) return slots[slot]! - 1;
    ids[this.size] = id;
    slots[slot] = ++this.size;
    return this.size - 1;
  }
}
