import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { ExpectedImport } from '../sources/reading';

export const READER_PROGRAM = join(__dirname, 'import-worker.js');
/** Node 20's default. Node 24 would let four times as much garbage gather. */
export const READER_LIMITS = { maxYoungGenerationSizeMb: 48 };

/** A reader that is started before the services are loaded, for the import that their command will ask for. */
export class EarlyReader {
  readonly worker: Worker;
  /** If it fails before its job comes, the job gets a new one. */
  hasFailed = false;

  constructor(expected: ExpectedImport) {
    this.worker = new Worker(READER_PROGRAM, { workerData: expected, resourceLimits: READER_LIMITS });
    this.worker.on('error', () => (this.hasFailed = true));
  }

  async close(): Promise<void> {
    await this.worker.terminate();
  }
}
