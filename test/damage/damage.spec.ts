import { appendFileSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { filesUnder, scratchDirectory } from '../support';
import { missingRows } from './inspection';
import { targetOf } from './scene';
import { Trial } from './trial';
import { User } from './user';

const SEEDS = [3, 4, 5, 10];

const user = new User(scratchDirectory());
let trial: Trial;
beforeAll(async () => void (trial = await Trial.prepare(user)));
afterAll(() => rmSync(user.root, { recursive: true }));

it('notices a doubled row, and rows that are missing', async () => {
  const [first, second] = filesUnder(join(targetOf(user, 'jsonl'), 'rows'));
  await user.whileOpen(async () => {
    const rows = readFileSync(first, 'utf8');
    rmSync(first);
    expect((await missingRows(user, trial.scene)).size).toBe(rows.split('\n').length - 1);

    appendFileSync(second, rows + rows);
    await expect(missingRows(user, trial.scene)).rejects.toThrow('doubled at jsonl');
  });
});

it.each(SEEDS)('ends in right results, or in a repair that works, with seed %i', async (seed) => {
  const { harm, finding, log } = await trial.run(seed);

  expect(finding && `${harm}: ${finding}\n${log}`).toBeUndefined();
});
