import { rmSync } from 'node:fs';
import { withDatabase } from '../../apps/server/src/upkeep';
import { claudeSession, Command, deliveredText, jsonLines, Laptop } from '../support';
import { flip, wipe } from './parts.fixture';

const laptop = new Laptop();
afterAll(() => laptop.dispose());

it('15: upgrades a session as soon as its damage is erased, repaired or given up', async () => {
  const names = ['erased', 'flipped', 'wiped', 'lost'];
  const [erased, flipped, wiped, lost] = names.map((name) => claudeSession(`session-${name}`));
  const fileOf = ({ id }: { id: string }) => `.claude/projects/shop/${id}.jsonl`;
  for (const session of [erased, flipped, wiped, lost])
    laptop.write(fileOf(session), jsonLines([session.user(laptop.home, `said in ${session.id}`)]));
  const old = new Command(laptop.env, laptop.home, process.env.WEIR_TEST_RELEASED);
  await old.json('sink', 'add', 'out', laptop.path('out'), '--paused');
  await old.json('import');
  rmSync(laptop.path(fileOf(lost)));
  await withDatabase(laptop.weirHome, async ({ dataSource }) => {
    await dataSource.query("SELECT set_config('weir.workspace', id::text, false) FROM tenancy.workspaces");
    await dataSource.query(flip('segments', 'body', flipped.id));
    for (const { id } of [erased, wiped, lost]) await dataSource.query(wipe('segments', 'body', id));
  });

  // One process throughout, because a start upgrades too.
  await laptop.serve();
  const { faults } = JSON.parse((await laptop.run('doctor', '--json')).stdout);
  expect(faults.map(({ code }) => code)).toEqual(Array(4).fill('damaged-body'));
  expect(await laptop.json('erase', '--session', erased.id, '--yes')).toMatchObject({ erased: { rows: 1 } });

  await laptop.run('import', '--rescan');
  await laptop.run('doctor', '--repair');
  expect((await laptop.run('rows')).stdout).toContain(`said in ${wiped.id}`);
  await laptop.json('doctor', '--discard', '--yes');
  await laptop.json('sink', 'resume', 'out');
  await laptop.json('export');
  expect(
    deliveredText(laptop.path('out'))
      .match(/(?<=said in session-)\w+/g)!
      .sort(),
  ).toEqual(['flipped', 'wiped']);
  expect((await laptop.run('status')).stdout).toMatch(/damage that has gone since. Run "weir import"/);
  await laptop.json('import');
  expect((await laptop.run('status')).stdout).not.toContain('Pending');
});
