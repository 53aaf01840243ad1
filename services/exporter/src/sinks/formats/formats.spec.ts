import { crc32, gunzipSync, inflateRawSync } from 'node:zlib';
import fc from 'fast-check';
import { parquetMetadata, parquetReadObjects } from 'hyparquet';
import { FORMATS } from './formats';
import { lineOf } from './lines.fixture';

const encode = async (format: keyof typeof FORMATS, lines: Buffer[]) =>
  Buffer.concat(await FORMATS[format].encode(lines));
const parquet = async (lines: Buffer[]) => new Uint8Array(await encode('parquet', lines)).buffer;
const manyLines = Array.from({ length: 12_000 }, (_, at) => lineOf({ id: `r${at}` }, `{"n":${at}}`));

it.each(['jsonl.gz', 'parquet'] as const)(
  'gives the same %s however the lines are grouped',
  async (format) => {
    const [apart, together] = [
      await encode(format, manyLines),
      await encode(format, [Buffer.concat(manyLines)]),
    ];
    expect(apart.equals(together)).toBe(true);
  },
);

it('puts all lines in the first gzip member', async () => {
  const [file, whole] = [await encode('jsonl.gz', manyLines), Buffer.concat(manyLines)];
  expect(gunzipSync(file).equals(whole)).toBe(true);
  expect(inflateRawSync(file.subarray(10)).equals(whole)).toBe(true);
  expect(file.readUInt32LE(file.length - 8)).toBe(crc32(whole));
});

describe('Parquet', () => {
  const piece = fc.constantFrom(
    'a',
    'é',
    '😀',
    '\0',
    '\ud800',
    '\udfff',
    '\n',
    '"',
    '\\',
    '],',
    '],"data":',
    'data',
  );
  const text = fc.string({ unit: piece, maxLength: 5 });
  const date = fc.date({
    min: new Date('0000-01-01'),
    max: new Date('9999-12-31T23:59:59.999Z'),
    noInvalidDate: true,
  });
  const row = fc.record({
    ...{ id: text, source: text, actor: text, session: text, paths: fc.array(text) },
    ...{ machine: fc.option(text), cwd: fc.option(text), type: fc.option(text), time: fc.option(date) },
    ...{ file: fc.option(text), line: fc.option(fc.integer({ min: 1 })) },
    data: fc.oneof(fc.json(), fc.constant('{ "n" : 12345678901234567890.0,\r"a":[],"data":"\\ud800😀"}')),
  });

  it('holds every member, with lone surrogates replaced, and data as it was', () =>
    fc.assert(
      fc.asyncProperty(fc.array(row, { minLength: 1 }), async (rows) => {
        const file = await parquet(rows.map(({ data, ...members }) => lineOf(members, data)));
        const wellFormed = (value) =>
          Array.isArray(value) ? value.map(wellFormed) : (value?.toWellFormed?.() ?? value);
        expect(await parquetReadObjects({ file })).toEqual(
          rows.map(({ line, ...one }) =>
            Object.fromEntries(
              Object.entries({ ...one, line: line && BigInt(line) }).map(([name, value]) => [
                name,
                wellFormed(value),
              ]),
            ),
          ),
        );
      }),
      { seed: 1, numRuns: 200 },
    ));

  it('lets other work run between row groups, and keeps their order', async () => {
    let locks = 0;
    let ticker = setImmediate(function tick() {
      locks++;
      ticker = setImmediate(tick);
    });
    const file = await parquet(manyLines).finally(() => clearImmediate(ticker));
    expect(parquetMetadata(file).row_groups).toHaveLength(3);
    expect(locks).toBeGreaterThanOrEqual(3);
    const rows = await parquetReadObjects({ file, columns: ['id'] });
    expect(rows.map(({ id }) => id)).toEqual(manyLines.map((_, at) => `r${at}`));
  });

  it('keeps long values out of the footer', async () => {
    const long = 'x'.repeat(100_000);
    const file = await parquet([lineOf({ id: long, cwd: long, paths: [long] }, `"${long}"`)]);
    expect(parquetMetadata(file).metadata_length).toBeLessThan(2000);
  });

  it.each([
    ['cut short', [lineOf().subarray(0, -1)]],
    ['without data', [Buffer.concat([Buffer.from('{"id":"r"}\n'), lineOf()])]],
  ])('refuses a line that is %s', (_, lines) => expect(parquet(lines)).rejects.toThrow('not a whole row'));
});
