import { cpSync, mkdtempSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import fc from 'fast-check';
import { Pool } from 'pg';
import { openEmbeddedPostgres } from './embedded-postgres';
import { correctPage, PAGE_BYTES, sumOf } from './page-sum';

const root = mkdtempSync(join(tmpdir(), 'weir-guard-'));
const [template, dataDir] = [join(root, 'template'), join(root, 'database')];
const COUNT = "SELECT count(*)::int FROM notes WHERE text = 'note ' || n";
let table: string, index: string;

async function ask(folder: string, ...statements: string[]) {
  const postgres = await openEmbeddedPostgres(folder);
  const pool = new Pool(postgres.driverOptions);
  try {
    const answers = [];
    for (const sql of statements) answers.push(Object.values((await pool.query(sql)).rows[0] ?? {})[0]);
    return answers;
  } finally {
    await pool.end();
    await postgres.close();
  }
}

function overwrite(path: string, text: string, replacement: string) {
  const content = readFileSync(path);
  content.write(replacement, content.indexOf(text));
  writeFileSync(path, content);
}

beforeAll(async () => {
  const files = await ask(
    template,
    "CREATE TABLE notes AS SELECT n, 'note ' || n AS text FROM generate_series(1, 1000) AS n",
    'CREATE INDEX by_number ON notes (n)',
    "SELECT pg_relation_filepath('notes')",
    "SELECT pg_relation_filepath('by_number')",
  );
  [table, index] = files.slice(-2).map((path) => join(dataDir, path));
});
beforeEach(() => {
  rmSync(dataDir, { recursive: true, force: true });
  cpSync(template, dataDir, { recursive: true });
});
afterAll(() => rmSync(root, { recursive: true }));

it('puts right any one byte of a page, and takes two for more than it can mend', () => {
  const place = fc.nat(PAGE_BYTES - 1);
  const change = fc.tuple(place, fc.integer({ min: 1, max: 255 }));
  const page = Buffer.from(Array.from({ length: PAGE_BYTES }, (_, at) => (at * at) % 251));
  fc.assert(
    fc.property(fc.uniqueArray(change, { minLength: 1, maxLength: 2, selector: ([at]) => at }), (changes) => {
      const damaged = Buffer.from(page);
      for (const [at, bits] of changes) damaged[at] ^= bits;
      expect(correctPage(damaged, sumOf(page))).toBe(changes.length === 1);
      expect(damaged.equals(page)).toBe(changes.length === 1);
    }),
    { seed: 1, numRuns: 200 },
  );
});

it('mends a flipped byte on the disk, and builds an index again that was cut short', async () => {
  overwrite(table, 'note 500', 'nose');
  truncateSync(index, PAGE_BYTES);

  expect(await ask(dataDir, COUNT, 'SELECT text FROM notes WHERE n = 900')).toEqual([1000, 'note 900']);
  expect(readFileSync(table).includes('nose')).toBe(false);
});

it.each([
  ['cut short by whole pages', () => truncateSync(table, PAGE_BYTES)],
  ['overwritten', () => overwrite(table, 'note 500', 'XXXX')],
])('refuses a table that was %s, until its file is put back', async (_, damage) => {
  const sound = readFileSync(table);
  damage();

  for (let tries = 0; tries < 2; tries++)
    await expect(ask(dataDir, COUNT)).rejects.toThrow(table.slice(dataDir.length + 1));

  writeFileSync(table, sound);
  expect(await ask(dataDir, COUNT)).toEqual([1000]);
});

it('takes no change by another PostgreSQL for damage', async () => {
  const other = await PGlite.create({ dataDir });
  await other.exec('INSERT INTO notes SELECT * FROM notes');
  await other.close();

  expect(await ask(dataDir, COUNT)).toEqual([2000]);
});
