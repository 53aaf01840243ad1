import type { FreshBatch } from '../restore/found-rows';
import { type Digest, sizeAndHashOf } from '../sinks/destination';
import { FORMATS } from '../sinks/formats/formats';
import type { Sink } from '../sinks/sink';

/** A batch whose content is in the sink's format: the very bytes that are delivered. */
export interface PackedBatch extends FreshBatch {
  digest: Digest;
  /** The rows' size before encoding. */
  rowBytes: number;
}

export async function* pack(
  batches: AsyncIterable<FreshBatch>,
  { format }: Sink,
): AsyncGenerator<PackedBatch> {
  for await (const batch of batches) {
    const content = batch.content.length > 0 ? await FORMATS[format].encode(batch.content) : [];
    const rowBytes = batch.content.reduce((bytes, part) => bytes + part.length, 0);
    yield { ...batch, content, digest: sizeAndHashOf(content), rowBytes };
  }
}
