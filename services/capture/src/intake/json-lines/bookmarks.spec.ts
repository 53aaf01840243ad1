import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { OpenFile } from '../sources/open-file';
import { JsonLinesSource } from './json-lines-source';

const folder = mkdtempSync(join(tmpdir(), 'weir-bookmarks-'));
afterAll(() => rmSync(folder, { recursive: true }));
afterEach(() => jest.restoreAllMocks());

const line = (text) => `${JSON.stringify({ type: 'user', sessionId: 's', cwd: '/work', text })}\n`;
const machine = { name: 'laptop', userHome: '/home/ada', transcriptRoots: [] };

async function read(path, source, cursor?) {
  const reads = jest.spyOn(OpenFile.prototype, 'read').mockClear();
  let rows = 0;
  const job = { files: [], actor: 'ada', machine, redacts: false } as never;
  for await (const part of source.read({ path, isNamed: true, cursor }, job)) {
    for (const draft of await part.drafts) rows += draft.rows;
    cursor = part.cursor;
  }
  return { cursor, rows, bytesRead: reads.mock.results.reduce((sum, { value }) => sum + value.length, 0) };
}

test('follows several large files by reading little more than what is appended, also from mid-line', async () => {
  const source = new JsonLinesSource();
  const cursors = new Map();
  for (const name of 'abcdef') {
    const path = join(folder, name);
    writeFileSync(path, line('x'.repeat(100_000)).repeat(90) + line('next').slice(0, 20));
    cursors.set(path, (await read(path, source)).cursor);
  }
  for (const [path, cursor] of cursors) {
    appendFileSync(path, line('next').slice(20));
    const { rows, bytesRead } = await read(path, source, cursor);
    expect(rows).toBe(1);
    expect(bytesRead).toBeLessThan(500_000);
  }
});
