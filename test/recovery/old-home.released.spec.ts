import { cpSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from '../support';
import { UsedLaptop } from './home.fixture';

const laptop = new UsedLaptop();
const sync = ['sync', '--to', laptop.out];
const wipe = () => rmSync(laptop.weirHome, { recursive: true });

beforeAll(async () => {
  laptop.record('shop', (agent) => [agent.prompt('SHIPS-shop')]);
  laptop.record('diary', (agent) => [agent.prompt('STAYS-diary')]);
  const old = new Command(laptop.env, laptop.home, process.env.WEIR_TEST_RELEASED);
  await old.json('policy', 'set', laptop.path('diary'), 'local-only');
  await old.json(...sync);
  renameSync(laptop.weirHome, laptop.path('old-home'));
  cpSync(laptop.path('old-home'), laptop.weirHome, { recursive: true });
});
afterAll(() => laptop.dispose());

it('14: refuses a home whose database was gone before the upgrade', async () => {
  rmSync(laptop.database, { recursive: true });
  expect(await laptop.refusal(...sync)).toMatchObject({
    code: 'database-lost',
    detail: expect.stringContaining('No copy of your rules'),
  });
});

it("14: holds the released Weir's folder when the whole home is lost", async () => {
  wipe();
  expect((await laptop.refusal(...sync)).export.failed).toMatchObject([{ code: 'restored' }]);
  expect(laptop.marks()).toEqual(['SHIPS-shop']);
});

it('gives an upgraded home its safeguards, and lets another home path share its folder', async () => {
  wipe();
  renameSync(laptop.path('old-home'), laptop.weirHome);
  laptop.record('shop', (agent) => [agent.prompt('SHIPS-later')]);
  await laptop.json(...sync);
  expect(readdirSync(join(laptop.out, '.weir-writers'))).toEqual([expect.stringMatching(/^[0-9a-f.-]+$/)]);

  rmSync(laptop.database, { recursive: true });
  await laptop.json('restore', 'rebuild');
  expect((await laptop.refusal('doctor')).faults.map(({ remedy }) => remedy)).toEqual([
    'weir restore review',
    'weir sink resume out',
  ]);
  await laptop.json('sink', 'resume', 'out');
  await laptop.json(...sync);
  expect(laptop.marks()).toEqual(['SHIPS-later', 'SHIPS-shop']);

  const other = new UsedLaptop({ WEIR_HOME: laptop.path('other') }, laptop.home);
  expect((await other.json('sink', 'add', 'out', laptop.out)).heldSince).toBeUndefined();
});
