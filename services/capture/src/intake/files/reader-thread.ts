import { on } from 'node:events';
import { readFile } from 'node:fs/promises';
import { Worker } from 'node:worker_threads';
import { Injectable, type OnApplicationShutdown, Optional } from '@nestjs/common';
import { EarlyReader, READER_LIMITS, READER_PROGRAM } from './early-reader';
import type { WorkerRequest } from './import-worker';
import type { Batch, ReadJob } from '../sources/reading';

/** How far the reader may run ahead of the store. */
const BATCHES_AHEAD = 3;

/** The main thread's end of the import worker. It serves one job at a time. */
@Injectable()
export class ReaderThread implements OnApplicationShutdown {
  /** Read now, because an upgrade may replace the file with one that this process cannot talk to. */
  private readonly program = readFile(READER_PROGRAM);
  private worker: Worker | undefined;

  constructor(@Optional() private early?: EarlyReader) {
    // Only an import needs the file, so only an import fails without it.
    this.program.catch(() => undefined);
  }

  async *read(job: ReadJob): AsyncGenerator<Batch> {
    if (job.files.length === 0) return;
    const program = await this.program;
    if (this.early?.hasFailed === false) this.worker = this.early.worker;
    this.early = undefined;
    const worker = (this.worker ??= new Worker(`(() => {${program.toString()}\n})()`, {
      eval: true,
      resourceLimits: READER_LIMITS,
    }));
    const ask = (request: WorkerRequest): void => worker.postMessage(request);
    const replies = on(worker, 'message') as AsyncIterable<[Batch | null]>;
    let unanswered = 0;
    let batches = 0;
    try {
      ask(job);
      for (; unanswered < BATCHES_AHEAD; unanswered++) ask('next');
      for await (const [batch] of replies) {
        if (batch) {
          batches++;
          ask('next');
          yield batch;
        } else if (--unanswered === 0) {
          return;
        }
      }
    } finally {
      // Answers to a job that was given up must not reach the next one, and an idle thread frees no memory.
      if (unanswered > 0 || batches > BATCHES_AHEAD) await this.stop();
    }
  }

  onApplicationShutdown(): Promise<void> {
    return this.stop();
  }

  private async stop(): Promise<void> {
    const { worker } = this;
    this.worker = undefined;
    await worker?.terminate();
  }
}
