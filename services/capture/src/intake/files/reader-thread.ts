import { on } from 'node:events';
import { Injectable, type OnApplicationShutdown, Optional } from '@nestjs/common';
import { ReaderWorker } from './reader-worker';
import type { WorkerRequest } from './import-worker';
import { type Batch, BATCHES_AHEAD, type ReadJob } from '../sources/reading';

/** The main thread's end of the import worker. It serves one job at a time. */
@Injectable()
export class ReaderThread implements OnApplicationShutdown {
  constructor(@Optional() private readonly worker: ReaderWorker = new ReaderWorker()) {}

  async *read(job: ReadJob): AsyncGenerator<Batch> {
    if (job.files.length === 0) return;
    const worker = this.worker.running();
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
      if (unanswered > 0 || batches > BATCHES_AHEAD) await this.worker.stop();
    }
  }

  onApplicationShutdown(): Promise<void> {
    return this.worker.stop();
  }
}
