export interface AbortedTransaction {
  producerId: string;
  firstOffset: string;
}

/**
 * Tracks one partition's aborted transactions through a fetch. The broker lists them in the order in which they ended,
 * but kafkajs assumes the order in which they began, and so lets aborted messages through.
 */
export class AbortedTransactions {
  private readonly latestFirst: AbortedTransaction[];
  private readonly producers = new Set<string>();

  constructor(listed: AbortedTransaction[]) {
    this.latestFirst = listed.toSorted((one, other) => Number(other.firstOffset) - Number(one.firstOffset));
  }

  /** Call it for each batch of a transaction, in order. A marker is the batch that ends one. */
  covers(batch: { producerId: string; lastOffset: number; isMarker: boolean }): boolean {
    while (Number(this.latestFirst.at(-1)?.firstOffset) <= batch.lastOffset)
      this.producers.add(this.latestFirst.pop()!.producerId);
    return batch.isMarker ? this.producers.delete(batch.producerId) : this.producers.has(batch.producerId);
  }
}
