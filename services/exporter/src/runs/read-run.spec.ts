import { buffer } from 'node:stream/consumers';
import type { ExportBatch } from '../gate/gate';
import { chunksOf } from '../sinks/destination';
import { readRun } from './read-run';

const part = (fill: string) => Buffer.alloc(2 * 1024 * 1024, fill);

function batchOf(fill: string): ExportBatch {
  const withheld = fill === '!' ? { reason: 'directory' as const, path: '/diary' } : undefined;
  const decisions = [{ seq: 1, scope: 0, cwd: null, rows: 1, withheld }];
  return { from: 1, through: 1, version: 1, decisions, content: withheld ? [] : [part(fill)] };
}

/** A run that is one batch for each letter, and other letters at its second reading. */
function runOf(...readings: string[]) {
  return readRun(async function* () {
    yield* [...readings.shift()!].map(batchOf);
  });
}

it('reads a long run again for each use, and a short one only once', async () => {
  for (const readings of [['abc', 'abc'], ['a']]) {
    const { content } = await runOf(...readings);
    const bytes = await buffer(chunksOf(content) as AsyncIterable<Buffer>);
    expect(bytes.equals(Buffer.concat([...readings[0]].map(part)))).toBe(true);
  }
});

it.each([
  ['abx', 'superseded'],
  ['ab', 'superseded'],
  ['abcd', 'superseded'],
  ['ab!', 'run-withheld'],
])('never gives as many bytes as it announced when abc has become %s', async (second, code) => {
  const { content, byteCount } = await runOf('abc', second);
  let given = 0;
  const reading = async () => {
    for await (const { length } of chunksOf(content)) given += length;
  };
  await expect(reading()).rejects.toMatchObject({ code });
  expect(given).toBeLessThan(byteCount);
});
