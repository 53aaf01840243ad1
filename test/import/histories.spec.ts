import { rmSync } from 'node:fs';
import fc from 'fast-check';
import { claudeSession, jsonLines } from '../support';
import { type Desk, ENCODERS, sharedServer, texts, WORK } from './importing.fixture';

const newDesk = sharedServer();

/** Few, so that repeats are common. */
const RECORDS = texts(
  ['one', 'two'].flatMap((id) =>
    ['a', 'b', 'c'].map((text) => claudeSession(id).user(WORK, text, { uuid: `${id}-${text}` })),
  ),
);
const EXTENSIONS = ['', '.gz', '.zst'];

const slot = fc.nat(2);
const content = fc.array(fc.constantFrom(...RECORDS, '', '{"broken'), { maxLength: 5 }).map(jsonLines);
const step = fc.oneof(
  { weight: 4, arbitrary: fc.record({ does: fc.constant('append'), slot, content }) },
  fc.record({ does: fc.constant('replace'), slot, content }),
  fc.record({ does: fc.constant('truncate'), slot, bytes: fc.oneof(fc.nat(2), fc.nat(600)) }),
  fc.record({ does: fc.constantFrom('move', 'copy'), slot, to: slot }),
  fc.record({ does: fc.constant('compress'), slot, extension: fc.constantFrom(...EXTENSIONS) }),
  { weight: 4, arbitrary: fc.record({ does: fc.constant('import'), rescan: fc.boolean() }) },
);

/** A session has each line as often as any one file has ever shown it. */
class Model {
  readonly rows: string[] = [];
  readonly files = [0, 1, 2].map(() => ({ text: '', extension: '' }));

  import() {
    const before = this.rows.length;
    const count = (lines, line) => lines.filter((other) => other === line).length;
    for (const { text } of this.files) {
      text.split('\n').forEach((line, at, lines) => {
        const isNew = RECORDS.includes(line) && count(lines.slice(0, at + 1), line) > count(this.rows, line);
        if (isNew) this.rows.push(line);
      });
    }
    return this.rows.length - before;
  }

  /** What a rescan must account for. A file with no record at all is refused whole, so it is left out. */
  transcripts() {
    return this.files
      .map(({ text }, at) => ({ at, lines: text.split('\n') }))
      .filter(({ lines }) => lines.some((line) => RECORDS.includes(line)));
  }
}

function change(desk: Desk, { files }: Model, action) {
  const put = (at, { text = files[at].text, extension = files[at].extension }) => {
    if (extension !== files[at].extension)
      rmSync(`${desk.folder}/${at}.jsonl${files[at].extension}`, { force: true });
    files[at] = { text, extension };
    desk.write(`${at}.jsonl${extension}`, extension ? ENCODERS[extension.slice(1)](text) : text);
  };
  const file = files[action.slot];
  // Records that share a line have a property test of their own.
  if (action.does === 'append')
    put(action.slot, { text: file.text.replace(/(?<=.)$/, '\n') + action.content });
  if (action.does === 'replace') put(action.slot, { text: action.content });
  if (action.does === 'truncate') put(action.slot, { text: file.text.slice(0, -action.bytes - 1) });
  if (action.does === 'compress') put(action.slot, { extension: action.extension });
  if (action.does === 'move') put(action.slot, { text: '' });
  if (action.does === 'move' || action.does === 'copy') put(action.to, file);
}

test('any history of files gives each line once, in order, and a rescan accounts for them all', async () => {
  const property = fc.asyncProperty(fc.array(step, { minLength: 10, maxLength: 30 }), async (history) => {
    const desk = await newDesk();
    const model = new Model();
    for (const action of [...history, { does: 'import', rescan: false }]) {
      if ('rescan' in action)
        expect((await desk.import({ rescan: action.rescan })).rows).toBe(model.import());
      else change(desk, model, action);
    }
    for (const id of ['one', 'two']) {
      const expected = model.rows.filter((line) => JSON.parse(line).sessionId === id);
      expect(await desk.data(`session=${id}`)).toEqual(expected);
    }

    for (const { at, lines } of model.transcripts()) {
      const paths = [`${desk.folder}/${at}.jsonl${model.files[at].extension}`];
      const { rows, duplicates, pending, rejected } = await desk.import({ paths, rescan: true });
      const bad = lines.flatMap((line, index) => (line === '' || RECORDS.includes(line) ? [] : [index + 1]));
      expect([rows, duplicates]).toEqual([0, lines.filter((line) => RECORDS.includes(line)).length]);
      expect([...rejected.map(({ line }) => line), ...(pending ? [lines.length] : [])]).toEqual(bad);
    }
  });
  await fc.assert(property, { seed: 20260301, numRuns: 60 });
});
