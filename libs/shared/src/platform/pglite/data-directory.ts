import { existsSync, readFileSync } from 'node:fs';
import { chmod, mkdir, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import { PGlite } from '@electric-sql/pglite';
import { renameOver, syncPath } from '../disk';

/** With page checksums, the first read of a page after a checkpoint would write all of it to the log. */
const INITDB_PARAMS = ['--wal-segsize=4', '--no-data-checksums'];
const FILES_AT_ONCE = 16;
const BROTLI = { [constants.BROTLI_PARAM_QUALITY]: 5, [constants.BROTLI_PARAM_LGWIN]: 22 };

/** What a new database starts as: with nothing in it, or with Weir's tables. */
export type Template = 'empty' | 'migrated';

/** A template's first line. The files' bytes follow it, in order. */
interface Listing {
  directories: string[];
  files: [path: string, bytes: number][];
}

/** Makes a database beside `dataDir` and renames it, so that it is there whole or not at all. */
export async function createDataDirectory(dataDir: string, template: Template): Promise<void> {
  const draft = `${resolve(dataDir)}.new`;
  await rm(draft, { recursive: true, force: true });
  await mkdir(draft, { recursive: true, mode: 0o700 });
  try {
    const path = templatePath(template);
    await (existsSync(path) ? unpack(await readFile(path), draft) : initdb(draft));
    await makePrivateAndDurable(draft);
    renameOver(draft, dataDir);
    await syncPath(dirname(draft));
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

/**
 * Runs `fill` once, at build time: a first start then only writes files, in far less time and memory.
 * The result is one file, because npm leaves empty directories out of a package.
 */
export async function makeTemplate(fill = initdb): Promise<Buffer> {
  const directory = await mkdtemp(join(tmpdir(), 'weir-template-'));
  try {
    await fill(directory);
    const { files, directories } = await listTree(directory);
    const contents = files.map((path) => ({ path, bytes: readFileSync(join(directory, path)) }));
    const listing: Listing = { directories, files: contents.map(({ path, bytes }) => [path, bytes.length]) };
    const parts = [Buffer.from(`${JSON.stringify(listing)}\n`), ...contents.map(({ bytes }) => bytes)];
    return brotliCompressSync(Buffer.concat(parts), { params: BROTLI });
  } finally {
    await rm(directory, { recursive: true, force: true });
  }
}

/** Named for the installed PGlite, since only that version can open it. */
export function templatePath(template: Template): string {
  const manifest = join(require.resolve('@electric-sql/pglite'), '../../package.json');
  const { version } = JSON.parse(readFileSync(manifest, 'utf8')) as { version: string };
  return join(require.resolve('weir/package.json'), '../dist', `${template}-database-${version}.br`);
}

async function initdb(directory: string): Promise<void> {
  const database = await PGlite.create({ dataDir: directory, initDbStartParams: INITDB_PARAMS });
  // The template databases would be two thirds of the files, and nothing could ever vacuum them.
  await database.exec('UPDATE pg_database SET datistemplate = false');
  await database.exec('DROP DATABASE template0');
  await database.exec('DROP DATABASE template1');
  await database.close();
}

/** The files of an empty database. None if Weir has not been built. */
export function templateFiles(): { path: string; content: Buffer }[] {
  const path = templatePath('empty');
  return existsSync(path) ? openTemplate(readFileSync(path)).contents : [];
}

function openTemplate(template: Buffer): {
  directories: string[];
  contents: ReturnType<typeof templateFiles>;
} {
  const bytes = brotliDecompressSync(template, { chunkSize: 32 << 20 });
  let end = bytes.indexOf('\n') + 1;
  const { directories, files } = JSON.parse(bytes.toString('utf8', 0, end)) as Listing;
  const contents = files.map(([path, size]) => ({ path, content: bytes.subarray(end, (end += size)) }));
  return { directories, contents };
}

async function unpack(template: Buffer, root: string): Promise<void> {
  const { directories, contents } = openTemplate(template);
  for (const directory of directories) await mkdir(join(root, directory), { recursive: true });
  await inGroups(contents, ({ path, content }) => writeFile(join(root, path), content));
}

async function makePrivateAndDurable(root: string): Promise<void> {
  const { files, directories } = await listTree(root);
  const settle = (mode: number) => async (path: string) => {
    await chmod(join(root, path), mode);
    await syncPath(join(root, path));
  };
  await inGroups(files, settle(0o600));
  await inGroups(directories, settle(0o700));
}

async function listTree(root: string): Promise<{ files: string[]; directories: string[] }> {
  const files: string[] = [];
  const directories = ['.'];
  for (const directory of directories) {
    for (const entry of await readdir(join(root, directory), { withFileTypes: true })) {
      (entry.isDirectory() ? directories : files).push(join(directory, entry.name));
    }
  }
  return { files, directories };
}

async function inGroups<T>(items: T[], work: (item: T) => Promise<void>): Promise<void> {
  for (let start = 0; start < items.length; start += FILES_AT_ONCE) {
    const running = items.slice(start, start + FILES_AT_ONCE).map(work);
    // All must have ended before a failure removes the draft.
    await Promise.allSettled(running);
    await Promise.all(running);
  }
}
