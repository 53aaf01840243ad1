import fc from 'fast-check';
import { recordsOf } from './line-parts';

const record = (text: string, more = {}) =>
  JSON.stringify({
    parentUuid: null,
    cwd: '/work/shop',
    sessionId: 's',
    type: 'user',
    message: { role: 'user', text },
    ...more,
  });
const parts = (line: string | Buffer) =>
  recordsOf({ number: 1, bytes: Buffer.from(line), isOversized: false, isTerminated: true })?.map(
    ({ bytes }) => bytes.toString(),
  );

const text = fc.string({
  unit: fc.constantFrom('a', 'é', '{', '}', '"', '\\', ':', ',', '[', ' '),
  maxLength: 8,
});

it.each(['', ' ', '\r', '\uFEFF'])('parts records that %j joins', (between) => {
  const records = [record('one'), '{"type":"new"}', record('}{')];
  expect(parts(records.join(between))).toEqual(records);
});

it('keeps every whole record, wherever those between them were cut', () =>
  fc.assert(
    fc.property(fc.array(fc.tuple(text, fc.nat(), text), { minLength: 1, maxLength: 4 }), (pairs) => {
      const pieces = pairs.flatMap(([cut, at, whole]) => {
        const bytes = Buffer.from(record(cut));
        return [bytes.subarray(0, 1 + (at % (bytes.length - 1))), Buffer.from(record(whole))];
      });
      expect(parts(Buffer.concat(pieces))).toEqual(pieces.map(String));
    }),
    { seed: 8, numRuns: 2000 },
  ));

it('keeps the records on both sides of NUL bytes', () => {
  expect(parts(`${record('one')}\0\0${record('two')}`)).toEqual([record('one'), '\0\0', record('two')]);
});

it('never takes what is nested in a cut record for a record', () => {
  const nested = JSON.parse(record('nested'));
  const outer = record(record('quoted'), {
    toolUseResult: nested,
    data: { message: nested, all: [nested, nested] },
  });
  for (let at = 1; at < outer.length; at++) {
    for (const cut of [outer.slice(0, at), outer.slice(at), outer.slice(0, at) + record('whole')]) {
      expect(parts(cut) ?? []).not.toContain(record('nested'));
    }
  }
});

it.each(['{', '{"', '{"a":', '{}', '"{"a', '{"a":{}x'])('takes linear time on a run of %s', (unit) => {
  const before = process.cpuUsage();
  parts(unit.repeat(200_000));
  expect(process.cpuUsage(before).user).toBeLessThan(5_000_000);
});
