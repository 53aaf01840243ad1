import assert from 'node:assert';
import { join } from 'node:path';
import { isAbsolutePath } from '@weir/shared/contracts/paths';
import { ANYWHERE } from '@weir/shared/contracts/privacy';
import { LineSplitter } from '../../services/capture/src/rows/lines/line-splitter';
import { recordsOf } from '../../services/capture/src/intake/json-lines/line-parts';
import { dataOf } from '../support/directory';
import { damagedFile, mangled, respelt, retyped } from './damage.fixture';
import { fuzz, type Random, scratchFolder } from './fuzz.fixture';
import { DIRECTORIES, isHeld, isJsonObject, isRedactionOf, linesOf, read } from './reading.fixture';
import { CANARY, FORMATS, sentRows, TRANSCRIPTS } from './sessions.fixture';

const FILE = join(scratchFolder(), 'session.jsonl');
const MEMBERS = 'id,source,actor,machine,session,cwd,time,type,paths,data';
const spelt = (line: object) => JSON.stringify(line);
const fileOf = (lines: (string | Buffer)[]) =>
  Buffer.concat(lines.flatMap((line) => [Buffer.from(line), Buffer.from('\n')]));

const recordsIn = (bytes: Buffer) =>
  (recordsOf({ number: 1, bytes, isOversized: false, isTerminated: true }) ?? [])
    .map((part) => part.bytes)
    .filter(isJsonObject);

function assertWellFormed(line: string, isTranscript: boolean) {
  const row = JSON.parse(line);
  assert.equal(Object.keys(row).join(), isTranscript ? MEMBERS.replace('type', 'type,file,line') : MEMBERS);
  for (const name of [row.id, row.source, row.session]) assert.match(name, /^[^]{1,512}$/);
  for (const text of [row.cwd ?? '', row.type ?? '', ...row.paths]) assert.equal(typeof text, 'string');
  if (isTranscript)
    for (const path of [row.cwd ?? '/', ...row.paths])
      assert(isAbsolutePath(path) || path.startsWith(ANYWHERE), path);
  if (row.time !== null) assert.equal(new Date(row.time).toISOString(), row.time);
}

/** Whether a stored row has the sender's names, and its data as it was spelt, less any secrets. */
function isRowOf(sent: string, stored: string) {
  const [given, row, data] = [JSON.parse(sent), JSON.parse(stored), dataOf(stored)];
  const names = ({ id, source, session, cwd }) => spelt([`${id ?? row.id}`, source, session, cwd || null]);
  const kept = data.split(/\[redacted:[a-z-]+\]/);
  // Longer data may be nested too deeply to compare.
  const isSameData = kept.length > 1 || data.length > 20_000 || spelt(given.data) === spelt(row.data);
  return names(given) === names(row) && isSameData && kept.every((part) => sent.includes(part));
}

describe.each(FORMATS)('a damaged file of %s', (_, linesFrom) => {
  const isTranscript = linesFrom !== sentRows;
  /** The first line is whole, so that the file is known for what it is. */
  const draw = (random: Random) => {
    const [first, ...rest] = linesFrom(random, DIRECTORIES);
    return Buffer.concat([fileOf([spelt(first)]), damagedFile(random, rest, 0.5)]);
  };

  fuzz(
    'gives each line a row with its own bytes, or a rejection with its number',
    60,
    async (random, show) => {
      const content = draw(random);
      show(content);
      const { rows, rejected, marks } = await read(FILE, content);
      const lines = linesOf(content);
      for (const { number, bytes } of lines) {
        show(bytes);
        const reason = rejected.find(({ line }) => line === number)?.reason;
        if (reason) {
          assert(!isTranscript || !isJsonObject(bytes), reason);
          assert.doesNotMatch(reason, /CANARY|cannot be read/);
        }
        const records = isJsonObject(bytes) ? [bytes] : recordsIn(bytes);
        assert(reason || records.length > 0, 'The line is neither kept nor rejected.');
        for (const original of records.map(String)) {
          const place = rows.findIndex(({ line }) =>
            isTranscript ? isRedactionOf(original, dataOf(line)) : isRowOf(original, line),
          );
          if (place < 0) assert(reason && !isTranscript, 'No row holds this record.');
          else assertWellFormed(rows.splice(place, 1)[0].line, isTranscript);
        }
      }
      assert.deepEqual(rows, []);
      for (const { input, output, cacheRead, cacheWrite } of marks)
        assert(
          [input, output, cacheRead, cacheWrite].every((count) => Number.isSafeInteger(count) && count >= 0),
        );
    },
  );

  fuzz('gives the same rows when it is read as it grows', 25, async (random, show) => {
    const content = draw(random);
    show(content);
    const whole = await read(FILE, content);
    const cuts = [1, 2].map(() => random.below(content.length)).sort((one, other) => one - other);
    const rows = new Set<string>();
    let cursor;
    for (const cut of [...cuts, Infinity]) {
      const part = await read(FILE, content.subarray(0, cut), cursor, cut < Infinity);
      // A line that was cut where it looked whole is a row too, until the file is read again from its start.
      if (part.rows.some(({ line }) => line === whole.rows[0].line)) rows.clear();
      for (const row of part.rows) rows.add(spelt(row));
      cursor = part.cursor;
    }
    assert.deepEqual([...rows].sort(), [...new Set(whole.rows.map(spelt))].sort());
  });

  fuzz('is judged alike however a line is spelt', 25, async (random, show) => {
    const lines = linesFrom(random, DIRECTORIES);
    const facts = async (content: Buffer) => {
      show(content);
      const { rows, marks } = await read(FILE, content);
      return [marks, rows.map(({ line, scope }) => ({ ...JSON.parse(line), id: 0, data: 0, scope }))];
    };
    const plain = await facts(fileOf(lines.map(spelt)));
    assert.deepEqual(await facts(fileOf(lines.map((line) => respelt(random, line)))), plain);
  });
});

describe.each(TRANSCRIPTS)('a session of %s that goes into a private directory', (_, linesFrom) => {
  fuzz(
    'keeps its private rows back when a line is broken, or a member has the wrong type',
    200,
    async (random, show) => {
      const lines = linesFrom(random, DIRECTORIES);
      const texts: (string | Buffer)[] = lines.map(spelt);
      const at = random.below(lines.length);
      const broken = mangled(random, texts[at]);
      const isBroken = random.chance(0.6) && !isJsonObject(broken) && !broken.includes('\n');
      const hurt = isBroken ? broken : retyped(random, lines[at]);
      const count = (text: string | Buffer) => text.toString().split(DIRECTORIES.closed).length;
      // Where the damage took the directory's name, nothing is left to go by.
      if (count(hurt) < count(texts[at])) return;
      texts[at] = hurt;
      const { rows } = await read(FILE, fileOf(texts));
      const leaked = rows.find((row) => row.line.includes(CANARY) && !isHeld(row, rows));
      show(`${hurt}\nwhich was\n${spelt(lines[at])}\nlets out\n${leaked?.line}`);
      assert(!leaked);
    },
  );
});

fuzz(
  'a sent row whose member has the wrong type is rejected, or still held back',
  80,
  async (random, show) => {
    const [first, ...rest] = sentRows(random, DIRECTORIES);
    const lines = rest.map((row) => retyped(random, row)).filter((line) => line.includes(DIRECTORIES.closed));
    const content = fileOf([spelt(first), ...lines]);
    show(content);
    const { rows } = await read(FILE, content);
    for (const row of rows) assert(!row.line.includes(CANARY) || isHeld(row, rows), row.line);
  },
);

fuzz('the splitter cuts the same lines from chunks of any size', 500, (random, show) => {
  const pieces = ['a', '{}', '\n', '\n', '\r', '\r\n', ' ', '\t', '\0', '\uFEFF', '\u2028', 'é'];
  const content = Buffer.from(Array.from({ length: 20 }, () => random.pick(pieces)).join(''));
  show(spelt([content.toString()]));
  const splitter = new LineSplitter();
  const lines = [];
  const keep = ({ number, bytes }) => lines.push({ number, bytes: Buffer.from(bytes) });
  for (let at = 0; at < content.length;) {
    const chunk = Buffer.from(content.subarray(at, (at += random.below(9))));
    splitter.push(chunk).forEach(keep);
    chunk.fill('x');
  }
  splitter.end().forEach(keep);
  assert.deepEqual(lines, linesOf(content));
});
