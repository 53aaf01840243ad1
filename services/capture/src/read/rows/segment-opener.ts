import { Injectable } from '@nestjs/common';
import { SegmentReader, SegmentsChanged } from '@weir/shared/store/tables';
import type { OpenedSegment, ShownRows } from './seen-segment';

/** Enough to keep two cores busy. With more in flight, buffers outlive the young heap and cost full collections. */
const BATCH_BYTES = 2 * 1024 * 1024;
const BATCH_SEGMENTS = 500;
const BATCHES_AHEAD = 2;

@Injectable()
export class SegmentOpener {
  constructor(private readonly reader: SegmentReader) {}

  /**
   * Yields the segments in order, skipping erased and damaged ones. Later ones are read, and decompressed on the thread
   * pool, while the caller works.
   */
  async *open<Item extends ShownRows>(
    workspaceId: string,
    items: Iterable<Item> | AsyncIterable<Item>,
  ): AsyncGenerator<OpenedSegment<Item>> {
    const ahead: Promise<OpenedSegment<Item>[]>[] = [];
    for await (const batch of batchesOf(items)) {
      const opening = this.openAll(workspaceId, batch);
      // Avoids an unhandled rejection if the caller stops before it awaits this batch.
      opening.catch(() => undefined);
      if (ahead.push(opening) > BATCHES_AHEAD) yield* await ahead.shift()!;
    }
    while (ahead.length > 0) yield* await ahead.shift()!;
  }

  private async openAll<Item extends ShownRows>(
    workspaceId: string,
    items: Item[],
  ): Promise<OpenedSegment<Item>[]> {
    const partitions = [...new Set(items.map(({ segment }) => segment.partition))];
    const groups = partitions.map((partition) =>
      items.filter(({ segment }) => segment.partition === partition),
    );
    const opened = await Promise.all(groups.map((group) => this.openInPartition(workspaceId, group)));
    const byItem = new Map(opened.flat().map((one) => [one.item, one]));
    return items.flatMap((item) => byItem.get(item) ?? []);
  }

  private async openInPartition<Item extends ShownRows>(
    workspaceId: string,
    items: Item[],
  ): Promise<OpenedSegment<Item>[]> {
    const segments = items.map(({ segment }) => segment);
    try {
      const bodies = await this.reader.open(workspaceId, segments);
      return items.flatMap((item, at) =>
        bodies[at] ? { item, runs: item.segment.index.runs, body: bodies[at] } : [],
      );
    } catch (error) {
      if (!(error instanceof SegmentsChanged)) throw error;
    }
    const seqs = segments.map(({ seq }) => seq);
    const range = {
      partition: segments[0]!.partition,
      after: Math.min(...seqs) - 1,
      through: Math.max(...seqs),
    };
    const now = await this.reader.read(workspaceId, range, Number.MAX_SAFE_INTEGER, { seqs });
    return now.segments.map(({ seq, index }, at) => ({
      item: items[seqs.indexOf(seq)]!,
      runs: index.runs,
      body: now.bodies[at]!,
    }));
  }
}

async function* batchesOf<Item extends ShownRows>(
  items: Iterable<Item> | AsyncIterable<Item>,
): AsyncGenerator<Item[]> {
  let batch: Item[] = [];
  let bytes = 0;
  for await (const item of items) {
    batch.push(item);
    bytes += item.segment.bytes;
    if (bytes < BATCH_BYTES && batch.length < BATCH_SEGMENTS) continue;
    yield batch;
    [batch, bytes] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}
