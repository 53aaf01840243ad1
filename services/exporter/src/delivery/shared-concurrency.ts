/** Lets jobs do several things at once, within one bound for them all. No job waits for another. */
export class SharedConcurrency {
  constructor(private spare: number) {}

  /** Starts on the items in order, with a hand of its own and any that are spare. `work` must not reject. */
  async share<Item>(items: Item[], work: (item: Item) => Promise<void>): Promise<void> {
    const waiting = [...items];
    const hand = async (): Promise<void> => {
      while (waiting.length > 0) await work(waiting.shift()!);
    };
    const hands = [hand()];
    while (waiting.length > 0 && this.spare > 0) {
      this.spare--;
      hands.push(hand().finally(() => this.spare++));
    }
    await Promise.all(hands);
  }
}
