import { join } from 'node:path';
import { type CorpusOptions, PRIVATE_DIRECTORY, writeCorpus } from './corpus';
import { countRows, jsonlFiles } from './files';
import { Machine } from './machine';
import { expectCount, reportCorpus } from './scenario';

export const PRIVATE_RULE = { kind: 'directory', target: PRIVATE_DIRECTORY, class: 'local-only' };

/** What that rule should come to, worked out without Weir. */
export function isAllowed(row: Buffer): boolean {
  const { cwd } = JSON.parse(row.toString()) as { cwd: string | null };
  return !`${cwd}/`.startsWith(`${PRIVATE_DIRECTORY}/`);
}

/** A cluster reads no transcripts, so it is sent what a laptop delivers of the corpus. Gives those files. */
export async function writeSentRows(scratch: string, options: CorpusOptions): Promise<string[]> {
  const corpus = writeCorpus(join(scratch, 'corpus'), options);
  reportCorpus(corpus);
  const laptop = new Machine(scratch);
  await laptop.weir('sync', corpus.directory, '--to', laptop.sink);
  expectCount('rows from the laptop', countRows(laptop.sink), corpus.lines);
  return jsonlFiles(laptop.sink);
}
