import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { withDatabase } from '../../apps/server/src/upkeep';
import { claudeSession, Command, deliveredRows, jsonLines, Laptop } from '../support';
import { holdDeliveries, TRAPPED } from './traps';

const laptop = new Laptop();
afterAll(() => laptop.dispose());

const NODE_OPTIONS = `${TRAPPED.NODE_OPTIONS} --require ${JSON.stringify(join(__dirname, 'wrong-clock.preload.js'))}`;
const ahead = (days: number) =>
  new Command({ ...laptop.env, NODE_OPTIONS, WEIR_TEST_DAYS_AHEAD: `${days}` }, laptop.home);

it('loses nothing to a clock that is a year ahead or behind, and is not held up afterwards', async () => {
  const session = claudeSession();
  const sync = ['sync', laptop.mkdir('transcripts'), '--to', laptop.path('out')];
  const say = (text: string) =>
    appendFileSync(`${sync[1]}/a.jsonl`, jsonLines([session.user(laptop.home, text)]));
  await laptop.json('retention', 'set', 'rows', '30d', '--yes');
  say('now');
  await laptop.json(...sync);
  say('ahead');
  expect((await ahead(365).run(...sync)).stderr).toMatch(/^The clock went from .* after 7 more days of use/);

  // Killed under a lease and a claim that run for a year.
  say('cut short');
  const hold = holdDeliveries(laptop.path('out'), 'writing');
  const killed = ahead(365).start(...sync);
  await hold.reached();
  await killed.stop('SIGKILL');
  hold.release();
  await withDatabase(laptop.weirHome, ({ dataSource }) =>
    dataSource.query("UPDATE exporter.claims SET owner = 'another replica'"),
  );
  await laptop.json('policy', 'set', laptop.mkdir('diary'), 'local-only');
  expect((await laptop.json(...sync)).export).toMatchObject({ rows: 1, receipts: [{ rows: 1 }] });

  say('behind');
  expect((await ahead(-365).json(...sync)).export).toMatchObject({ rows: 1 });
  expect(await laptop.json('retention', 'apply')).toEqual({ expired: {}, gaps: [] });
  expect(deliveredRows(laptop.path('out'))).toHaveLength(4);

  // Each has the age that it really has.
  expect((await ahead(31).json('retention', 'apply', '--trust-clock')).expired).toEqual({ rows: 4 });
  expect((await ahead(31).run('status')).stdout).toContain('Retention removed 4 rows');
});

it('16: lists the copies of rows that were erased while the clock was behind their delivery', async () => {
  const session = claudeSession();
  const file = laptop.write('later/b.jsonl', jsonLines([session.user(laptop.mkdir('shop'), 'sent')]));
  const { location } = (await laptop.json('sync', file, '--to', laptop.path('out'))).export.receipts[0];
  await ahead(-400).json('erase', '--session', session.id, '--yes');
  const { possibleCopies } = await laptop.json('erase', '--dir', laptop.path('shop'), '--dry-run');
  expect(possibleCopies).toContainEqual(expect.objectContaining({ location }));
});
