import { join } from 'node:path';
import { createDatabase } from '../../tools/cluster';
import { Installation, newKey, newPrefix } from '../restore/installation';
import { describeLostStore } from './lost-store.contract';

const site = new Installation();
const emptyDatabase = async () =>
  (site.env.WEIR_DATABASE_URL = await createDatabase(process.env.WEIR_TEST_DATABASE_URL!));

it('14: starts no service on an empty database', async () => {
  await emptyDatabase();
  const { status, stdout } = await site.weir().run('serve', '--port', '0', '--json');
  expect([status, JSON.parse(stdout).code]).toEqual([1, 'not-migrated']);
});

describeLostStore(async () => ({
  target: join(site.env.WEIR_EXPORT_ROOT, 'default', 'out'),
  async start(who) {
    await site.stopAll();
    await emptyDatabase();
    if (who === 'other') Object.assign(site.env, { WEIR_DATA_KEY: newKey(), WEIR_KAFKA_PREFIX: newPrefix() });
    await site.weir().json('migrate');
    return (await site.serve()).api;
  },
  stop: () => site.dispose(),
}));
