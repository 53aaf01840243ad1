import { recordsOf } from '../../services/capture/src/intake/json-lines/line-parts';
import { deliveredLines, jsonLines, Laptop } from '../support';
import { damaged, damagedFile, retyped } from './damage.fixture';
import { fuzz } from './fuzz.fixture';
import { isJsonObject, linesOf } from './reading.fixture';
import { CANARY, FORMATS, harborJob, TRANSCRIPTS, trajectory } from './sessions.fixture';

/** A line that holds several records counts once for each, and once more if some of it is damaged. */
function countsOf(bytes: Buffer) {
  const parts = isJsonObject(bytes)
    ? undefined
    : recordsOf({ number: 1, bytes, isOversized: false, isTerminated: true });
  const whole = parts?.filter((part) => isJsonObject(part.bytes)).length ?? 0;
  return whole === parts?.length ? whole : whole + 1;
}

const FILES = 25;

async function succeedsOrRejects(laptop: Laptop, ...args: string[]) {
  const { status, stdout, stderr } = await laptop.run(...args, '--json');
  const result = JSON.parse(stdout);
  expect([result.export?.rows, stderr]).toEqual([
    expect.any(Number),
    expect.not.stringContaining('unexpected'),
  ]);
  expect(status).toBe(result.import.rejected.length > 0 ? 1 : 0);
  return result;
}

fuzz(
  'weir sync stores, judges and delivers whatever the readers make of damaged files',
  1,
  async (random) => {
    const laptop = new Laptop();
    try {
      const directories = { open: laptop.mkdir('shop'), closed: laptop.mkdir('diary') };
      laptop.write('diary/.hypignore', 'local-only');
      let lines = 0;
      for (let at = 0; at < FILES; at++) {
        for (const [name, linesFrom] of FORMATS) {
          const [first, ...rest] = linesFrom(random, directories);
          // Damage may take the directory's name, so nothing is promised of these files' private rows.
          const plain = JSON.parse(JSON.stringify(rest).replaceAll(CANARY, 'words'));
          const start = jsonLines([JSON.stringify(first).replaceAll(CANARY, 'words')]);
          const content = Buffer.concat([
            Buffer.from(start),
            damagedFile(random, plain, 0.6),
            Buffer.from('\n'),
          ]);
          laptop.write(`lines/${name} ${at}.jsonl`, content);
          for (const { bytes } of linesOf(content)) lines += countsOf(bytes);
        }
        for (const [name, linesFrom] of TRANSCRIPTS) {
          const session: (object | string)[] = linesFrom(random, directories);
          const hurt = 1 + random.below(session.length - 1);
          const odd = retyped(random, session[hurt]);
          const count = (text: string) => text.split(directories.closed).length;
          if (count(odd) >= count(JSON.stringify(session[hurt]))) session[hurt] = odd;
          laptop.write(`lines/${name} odd ${at}.jsonl`, jsonLines(session));
          lines += session.length;
        }
        laptop.write(`runs/lone${at}/trajectory.json`, damaged(random, trajectory(random)));
        for (const [name, value] of Object.entries(harborJob(random)))
          laptop.write(
            `runs/job${at}/${name}`,
            random.chance(0.3) ? damaged(random, value) : JSON.stringify(value),
          );
      }

      const { import: first, export: sent } = await succeedsOrRejects(laptop, 'sync', 'lines', '--to', 'out');
      expect(first.rows + first.duplicates + first.rejected.length).toBe(lines);
      expect(sent.rows + sent.withheld).toBe(first.rows);
      const again = await succeedsOrRejects(laptop, 'sync', 'lines', 'runs');
      expect(again.import.rows).toBeGreaterThan(FILES);

      const delivered = deliveredLines(laptop.path('out'));
      expect(delivered.map((line) => JSON.parse(line).id)).toHaveLength(sent.rows + again.export.rows);
      expect(delivered.filter((line) => line.includes(CANARY))).toEqual([]);
      expect([sent.rows > 0, sent.withheld > 0]).toEqual([true, true]);
      const [usage] = await laptop.json('usage', '--include-local-only');
      expect(usage.output).toBeGreaterThan(0);
    } finally {
      await laptop.dispose();
    }
  },
);
