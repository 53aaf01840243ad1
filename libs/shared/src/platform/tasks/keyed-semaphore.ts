import { Semaphore } from 'async-mutex';

/** A semaphore of `width` for each name, first come first served. Idle names are forgotten. */
export class KeyedSemaphore {
  private readonly byName = new Map<string, { places: Semaphore; takers: number }>();

  /** Keep it small: the semaphore's cost grows with it. */
  constructor(private readonly width = 1) {}

  async run<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
    const line = this.byName.get(name) ?? { places: new Semaphore(this.width), takers: 0 };
    this.byName.set(name, line);
    line.takers++;
    try {
      return await line.places.runExclusive(() => work());
    } finally {
      if (--line.takers === 0) this.byName.delete(name);
    }
  }
}
