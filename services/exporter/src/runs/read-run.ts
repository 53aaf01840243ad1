import { Superseded } from '../ledger/lease';
import type { ExportBatch } from '../gate/gate';
import { type Content, type Digest, Digester } from '../sinks/destination';
import { noSuchRun, exportWithheld } from './refusals';

/** A run this small is kept from the first reading. */
const KEPT_BYTES = 4 * 1024 * 1024;

export type RunBatch = Pick<ExportBatch, 'version' | 'decisions' | 'content'>;
type Batches = AsyncIterable<RunBatch> | RunBatch[];

export interface ReadRun extends Digest {
  rows: number;
  /** Of the oldest rules behind the decisions. */
  version: number;
  content: Content;
}

/** Hashes a run in one reading of `batches`. Each use of its content reads them again. */
export async function readRun(batches: () => Batches): Promise<ReadRun> {
  const digester = new Digester();
  let kept: Buffer[] | undefined = [];
  let rows = 0;
  let version: number | undefined;
  for await (const batch of allowed(batches())) {
    rows += batch.decisions.reduce((sum, decision) => sum + decision.rows, 0);
    version ??= batch.version;
    for (const part of batch.content) digester.add(part);
    kept = digester.byteCount <= KEPT_BYTES ? kept?.concat(batch.content) : undefined;
  }
  if (rows === 0) throw noSuchRun();
  const digest = digester.finish();
  return { ...digest, rows, version: version!, content: kept ?? (() => readAgain(batches(), digest)) };
}

async function* allowed(batches: Batches): AsyncGenerator<RunBatch> {
  for await (const batch of batches) {
    const withheld = batch.decisions.find((decision) => decision.withheld)?.withheld;
    if (withheld) throw exportWithheld(withheld);
    yield batch;
  }
}

/** Holds the last part back until the hash is known to be right, so that no other content arrives whole. */
async function* readAgain(batches: Batches, expected: Digest): AsyncGenerator<Buffer> {
  const digester = new Digester();
  let last: Buffer | undefined;
  for await (const { content } of allowed(batches)) {
    if (content.length === 0) continue;
    if (digester.byteCount >= expected.byteCount) throw new Superseded();
    if (last) yield last;
    // Steps that were sent singly are a segment each, and must not be a write each.
    last = content.length === 1 ? content[0]! : Buffer.concat(content);
    digester.add(last);
  }
  if (digester.finish().contentHash !== expected.contentHash) throw new Superseded();
  yield last!;
}
