import { cpSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { claudeSession } from '../support';
import { OldHome } from './old-home.fixture';

const home = new OldHome();
afterAll(() => home.dispose());

it('knows the folders of the released Weir, also if their drive is away at the first start', async () => {
  const session = claudeSession();
  const say = (text: string) => home.claude('a.jsonl', [session.user(home.shop, text)]);
  const sinks = ['used', 'emptied', 'unused'];
  const failing = async () =>
    JSON.parse((await home.run('sync', '--json')).stdout).export.failed.map(
      ({ sink, code }) => `${sink} ${code}`,
    );
  say('SHIPS-old');
  for (const sink of sinks) {
    if (sink === 'unused') await home.old.json('sync');
    await home.old.json('sink', 'add', sink, home.path('drive', sink));
  }
  renameSync(home.path('drive/emptied/rows'), home.path('moved-on'));
  // As the released Weir left one on the local disk, while the drive was away.
  cpSync(home.path('drive/used'), home.path('local/used'), { recursive: true });

  renameSync(home.path('drive'), home.path('unplugged'));
  for (const sink of sinks) home.mkdir(`drive/${sink}`);
  say('SHIPS-new');
  expect(await failing()).toEqual(sinks.map((sink) => `${sink} target-away`));
  expect(readdirSync(home.path('drive'), { recursive: true }).sort()).toEqual(sinks.toSorted());

  rmSync(home.path('drive'), { recursive: true });
  renameSync(home.path('unplugged'), home.path('drive'));
  expect(await failing()).toEqual([]);
  const both = ['SHIPS-new', 'SHIPS-old'];
  expect(sinks.map((sink) => home.marks(`drive/${sink}`))).toEqual([both, ['SHIPS-new'], both]);

  rmSync(home.path('drive/used'), { recursive: true });
  renameSync(home.path('local/used'), home.path('drive/used'));
  expect(await failing()).toEqual(['used target-away']);
  expect(await home.json('receipts', 'repair', 'used', '--new-folder')).toMatchObject({ rows: 1 });
  expect(home.marks('drive/used')).toEqual(both);
});
