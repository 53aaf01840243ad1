import { parentPort, workerData } from 'node:worker_threads';
import { HeadStart } from './head-start';
import { sourceOf } from './sources';
import {
  type Batch,
  BATCH_BYTES,
  type ExpectedImport,
  type FilePart,
  type ReadJob,
  type SealingPart,
} from '../sources/reading';

// The thread that reads, redacts, parses and seals, while the main thread stores.

/** A job replaces the one before it. Each `next` is answered, in order, with a batch, or null at the end. */
export type WorkerRequest = ReadJob | 'next';

const BATCH_PARTS = 1000;

const port = parentPort!;
let headStart = workerData ? new HeadStart(workerData as ExpectedImport) : undefined;
let batches: AsyncGenerator<Batch<SealingPart>> | undefined;
let replies = Promise.resolve();

async function* batchesOf(job: ReadJob): AsyncGenerator<Batch<SealingPart>> {
  const begun = await headStart?.handOver(job);
  headStart = undefined;
  let batch: SealingPart[] = [];
  let bytes = 0;
  for (const task of job.files) {
    for await (const part of begun?.get(task.path) ??
      sourceOf(task.orphanOf?.transcript ?? task.path).read(task, job)) {
      bytes += part.rowBytes;
      if (batch.push(part) < BATCH_PARTS && bytes < BATCH_BYTES) continue;
      yield { parts: batch, isLast: false };
      batch = [];
      bytes = 0;
      // Reads are synchronous, so finished compressions and replies need this turn of the event loop.
      await new Promise(setImmediate);
    }
  }
  yield { parts: batch, isLast: true };
}

async function reply(next: Promise<IteratorResult<Batch<SealingPart>>>): Promise<void> {
  const batch = await next;
  if (batch.done) return port.postMessage(null);
  const parts = await Promise.all(
    batch.value.parts.map(async (part): Promise<FilePart> => ({ ...part, drafts: await part.drafts })),
  );
  // A small body shares its memory with others, and has to be copied.
  const bodies = parts.flatMap(({ drafts }) => drafts.map(({ body }) => body));
  const movable = bodies.filter(({ length, buffer }) => length === buffer.byteLength);
  port.postMessage(
    { ...batch.value, parts },
    movable.map(({ buffer }) => buffer as ArrayBuffer),
  );
}

port.on('message', (request: WorkerRequest) => {
  if (request === 'next') {
    const next = batches!.next();
    replies = replies.then(() => reply(next));
  } else {
    batches = batchesOf(request);
  }
});
