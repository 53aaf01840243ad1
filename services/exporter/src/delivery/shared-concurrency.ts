/** Lets jobs do several things at once, within one bound for them all. No job waits for another. */
export class SharedConcurrency {
  constructor(private spare: number) {}

  /** Works through the items in order, with one worker of its own and any that are spare. `work` must not reject. */
  async share<Item>(items: Item[], work: (item: Item) => Promise<void>): Promise<void> {
    const waiting = [...items];
    const worker = async (): Promise<void> => {
      while (waiting.length > 0) await work(waiting.shift()!);
    };
    const workers = [worker()];
    while (waiting.length > 0 && this.spare > 0) {
      this.spare--;
      workers.push(worker().finally(() => this.spare++));
    }
    await Promise.all(workers);
  }
}
