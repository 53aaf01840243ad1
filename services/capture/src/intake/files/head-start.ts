import { setImmediate as nextTurn } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { FoundFile } from '../sources/found';
import { findFiles } from './find-files';
import { lastImportMs } from './last-import';
import { sourceOf } from './sources';
import {
  BATCH_BYTES,
  BATCHES_AHEAD,
  type ExpectedImport,
  type FileTask,
  type ReadJob,
  type SealingPart,
} from '../sources/reading';

interface Begun {
  file: FoundFile;
  parts: SealingPart[];
  rest: AsyncGenerator<SealingPart>;
}

/**
 * Reads while the database is still opening, on the bet that a file made since the last import has no cursor.
 * A reading is used only if it is just what the job asks for, so a lost bet costs time and nothing else.
 */
export class HeadStart {
  private readonly begun = new Map<string, Begun>();
  private readonly reading: Promise<void>;
  private isOver = false;

  constructor(private readonly expected: ExpectedImport) {
    this.reading = this.read();
  }

  /** Stops, and gives the readings that serve this job, by path. */
  async handOver({ files, ...settings }: ReadJob): Promise<Map<string, AsyncGenerator<SealingPart>>> {
    this.isOver = true;
    await this.reading;
    const readings = new Map<string, AsyncGenerator<SealingPart>>();
    for (const task of isDeepStrictEqual(settings, this.expected.settings) ? files : []) {
      const begun = this.begun.get(task.path);
      if (!begun || !serves(begun.file, task)) continue;
      readings.set(task.path, resumed(begun));
      this.begun.delete(task.path);
    }
    for (const { rest } of this.begun.values()) await rest.return(undefined);
    this.begun.clear();
    return readings;
  }

  private async read(): Promise<void> {
    const { paths, found, settings } = this.expected;
    const sinceMs = lastImportMs(settings.machine);
    let rowBytes = 0;
    // The import lists them again: its request may come much later, after a question to the user.
    for (const file of findFiles(paths, !found).files) {
      if (file.createdMs <= sinceMs) continue;
      const begun: Begun = { file, parts: [], rest: sourceOf(file.path).read(file, settings) };
      this.begun.set(file.path, begun);
      for (let next = await begun.rest.next(); !next.done; next = await begun.rest.next()) {
        begun.parts.push(next.value);
        rowBytes += next.value.rowBytes;
        // Reads are synchronous, so the job can arrive only in such a turn.
        await nextTurn();
        if (this.isOver || rowBytes >= BATCHES_AHEAD * BATCH_BYTES) return;
      }
    }
  }
}

function serves({ stamp, isNamed }: FoundFile, task: FileTask): boolean {
  return task.cursor === undefined && task.stamp === stamp && task.isNamed === isNamed;
}

async function* resumed({ parts, rest }: Begun): AsyncGenerator<SealingPart> {
  yield* parts.splice(0);
  yield* rest;
}
