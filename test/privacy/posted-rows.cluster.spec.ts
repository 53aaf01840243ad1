import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Cluster } from '../support';
import { postedRowsContract } from './posted-rows.contract';
import { queryContract } from './query.contract';
import { sendersContract } from './senders.contract';
import { Space } from './space.fixture';

let weir: Cluster;
beforeAll(async () => {
  weir = await Cluster.start();
});
afterAll(() => weir?.stop());

postedRowsContract(() => weir);
queryContract(() => weir);
sendersContract(() => weir);

it("reads no marker and follows no link, as a tenant's paths are not the server's", async () => {
  const space = new Space(await weir.tenant());
  const [marked, ruled, link] = ['marked', 'ruled', 'link'].map((name) => join(weir.dir, name));
  for (const directory of [marked, ruled]) mkdirSync(directory);
  writeFileSync(join(marked, '.hypignore'), 'ignore');
  symlinkSync(ruled, link);
  await space.rule(ruled, 'local-only');
  await space.api.postRows([
    space.row('full', marked),
    space.row('full', link),
    space.row('local-only', ruled),
  ]);
  await space.expectMarksKept();
  expect((await space.explain(marked)).because).toEqual([{ by: 'default', class: 'full' }]);
});
