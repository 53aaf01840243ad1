import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { findPostgresPrograms } from '../../tools/cluster/installed-tools';
import { WEIR } from '../support';

const PAGES = ['docs/guides/back-up.md', 'docs/reference/keys.md']
  .map((page) => readFileSync(join(__dirname, '../..', page), 'utf8'))
  .join('');

/** Runs the pages' one block of commands that begins with `start`, in `dir`. Gives what it printed. */
export async function follow(start: string, dir: string, env: Record<string, string>, program?: string) {
  const blocks = [...PAGES.matchAll(/```sh\n(.*?)```/gs)].filter(([, block]) => block.startsWith(start));
  expect(blocks).toHaveLength(1);
  return shell(blocks[0][1], dir, env, program);
}

export async function shell(commands: string, dir: string, env: Record<string, string>, program = WEIR) {
  const bin = join(dir, 'bin');
  mkdirSync(bin, { recursive: true });
  writeFileSync(join(bin, 'weir'), `#!/bin/sh\nexec "${process.execPath}" "${program}" "$@"\n`, {
    mode: 0o755,
  });
  const PATH = [bin, findPostgresPrograms(), process.env.PATH].join(delimiter);
  const options = { cwd: dir, env: { HOME: dir, PATH, ...env } };
  return (await promisify(execFile)('sh', ['-ec', commands], options)).stdout;
}
