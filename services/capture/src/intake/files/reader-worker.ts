import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { ExpectedImport } from '../sources/reading';

/** Node 20's default. Node 24 would let four times as much garbage gather. */
const RESOURCE_LIMITS = { maxYoungGenerationSizeMb: 48 };

/** Starts and stops the import worker. It needs no service, so a command can start it while they load. */
export class ReaderWorker {
  private program: Buffer | undefined;
  private worker: Worker | undefined;

  /** With `expected`, the worker starts at once on the import that the command will ask for. */
  constructor(expected?: ExpectedImport) {
    try {
      // Read now, because an upgrade may replace the file with one that this process cannot talk to.
      this.readProgram();
      if (expected) this.start(expected);
    } catch {
      // Only an import needs the worker, so only an import fails without it.
    }
  }

  /** Starts one if there is none, or the last has failed. */
  running(): Worker {
    return this.worker ?? this.start();
  }

  async stop(): Promise<void> {
    const { worker } = this;
    this.worker = undefined;
    await worker?.terminate();
  }

  private start(workerData?: ExpectedImport): Worker {
    const source = `(() => {${this.readProgram().toString()}\n})()`;
    const worker = new Worker(source, { eval: true, workerData, resourceLimits: RESOURCE_LIMITS });
    worker.on('error', () => {
      if (this.worker === worker) this.worker = undefined;
    });
    return (this.worker = worker);
  }

  private readProgram(): Buffer {
    return (this.program ??= readFileSync(join(__dirname, 'import-worker.js')));
  }
}
