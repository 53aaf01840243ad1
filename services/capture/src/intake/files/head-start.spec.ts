import { appendFileSync, mkdtempSync, readdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findFiles } from './find-files';
import { HeadStart } from './head-start';
import { noteImport } from './last-import';
import { sourceOf } from './sources';
import type { SealingPart } from '../sources/reading';

const line = (at: number) =>
  `${JSON.stringify({ type: 'user', sessionId: 's', cwd: '/w', message: { content: `${at} `.repeat(2000) } })}\n`;
const openFiles = () => readdirSync('/dev/fd').length;

async function summaryOf(parts: AsyncIterable<SealingPart>) {
  const all = [];
  for await (const { drafts, ...part } of parts)
    all.push({ ...part, keys: (await drafts).flatMap(({ rowKeys }) => rowKeys) });
  return all;
}

describe('a head start', () => {
  const folder = mkdtempSync(join(tmpdir(), 'weir-head-start-'));
  const path = join(folder, 'session.jsonl');
  const machine = { name: 'm', userHome: '/home/a', weirHome: folder, transcriptRoots: [] };
  const settings = { actor: 'a', machine, redacts: true };
  const start = () => new HeadStart({ paths: [folder], found: false, settings });
  const job = () => ({ ...settings, files: findFiles([folder], true).files });

  // Large enough for several parts, so that the hand-over comes in the middle of it.
  beforeEach(() => writeFileSync(path, Array.from({ length: 1200 }, (_, at) => line(at)).join('')));
  afterAll(() => rmSync(folder, { recursive: true }));

  it('gives the parts that a later reading would', async () => {
    const readings = await start().handOver(job());
    const later = await summaryOf(sourceOf(path).read(job().files[0]!, settings));
    expect(later.length).toBeGreaterThan(1);
    expect(await summaryOf(readings.get(path)!)).toEqual(later);
  });

  const cursor = { lines: 1, digest: '', format: { source: null, firstSession: '' } };
  it.each<[string, () => object]>([
    ['redaction is off', () => ({ redacts: false })],
    ['the actor is another', () => ({ actor: 'b' })],
    ['the file has a cursor', () => ({ files: [{ ...job().files[0], cursor }] })],
    ['the file was named', () => ({ files: findFiles([path], true).files })],
    ['the file has grown', () => (appendFileSync(path, line(0)), job())],
    ['the file is not wanted', () => ({ files: [] })],
  ])('is thrown away, and its file closed, when %s', async (_, change) => {
    const before = openFiles();
    expect(await start().handOver({ ...job(), ...change() })).toEqual(new Map());
    expect(openFiles()).toBe(before);
  });

  it('leaves alone the files that are older than the last import', async () => {
    await noteImport(machine);
    const soon = new Date(Date.now() + 1000);
    utimesSync(join(folder, 'last-import'), soon, soon);
    expect(await start().handOver(job())).toEqual(new Map());
  });
});
