import { renameSync } from 'node:fs';
import { dirname } from 'node:path';
import { claudeSession, Command, deliveredRows, deliveredText, jsonLines, Laptop } from '../support';
import { TRAPPED } from './traps';

let laptop: Laptop;
beforeEach(() => void (laptop = new Laptop()));
afterEach(() => laptop.dispose());

/** Leaves `transcripts/long.jsonl` half imported. Its title comes first, and only its last line is in `last`. */
async function interrupt(last: 'diary' | 'shop') {
  const [shop, target] = [laptop.mkdir('shop'), laptop.path('archive')];
  laptop.write('diary/.hypignore', 'local-only');
  await laptop.json('sink', 'add', 'archive', target);
  await laptop.json(
    'import',
    laptop.write('earlier.jsonl', jsonLines([claudeSession().user(shop, 'control')])),
  );
  const { id, title, user } = claudeSession();
  const work = Array.from({ length: 400 }, () => user(shop, 'x'.repeat(100_000)));
  const file = laptop.write(
    'transcripts/long.jsonl',
    jsonLines([title('canary'), ...work, user(laptop.path(last), 'canary')]),
  );

  for (let step = 1; (await laptop.json('status')).rows === 1; step += 2) {
    const trapped = new Command(
      { ...laptop.env, ...TRAPPED, WEIR_TEST_KILL_AT: `sync:${step}` },
      laptop.home,
    );
    expect((await trapped.run('import', dirname(file))).status).toBeNull();
  }
  expect((await laptop.json('status')).rows).toBeLessThan(400);
  return { id, target, folder: dirname(file) };
}

it('sends nothing of a half-imported transcript, whose title may turn out to be private', async () => {
  const { target, folder } = await interrupt('diary');

  expect(await laptop.run('export')).toMatchObject({ status: 1, stderr: expect.stringContaining(folder) });
  expect(deliveredRows(target).map(({ data }) => data.message.content)).toEqual(['control']);
  expect((await laptop.json('status')).sinks[0].waiting.code).toBe('import-unfinished');

  expect((await laptop.json('sync', laptop.path('transcripts'))).export).toMatchObject({
    rows: 400,
    withheld: 2,
  });
  expect(deliveredText(target)).not.toContain('canary');
});

it('goes on without a folder that has gone, and holds its title until the rest is read', async () => {
  const { id, target, folder } = await interrupt('shop');
  const moved = laptop.path('moved');
  renameSync(folder, moved);
  expect((await laptop.run('export')).status).toBe(1);

  const { rows, sinks } = await laptop.json('status');
  const [, remedy] = /Run "weir (.*?)"/.exec(sinks[0].waiting.reason);
  const { warnings } = await laptop.json(...remedy.split(' '));

  expect(warnings).toEqual([
    { file: `${folder}/long.jsonl`, reason: expect.stringContaining('Only its first') },
  ]);
  expect(await laptop.json('export')).toMatchObject({ rows: rows - 2, withheldBy: { 'unknown-session': 1 } });
  expect(await laptop.json('sessions', '--held')).toMatchObject([{ session: id }]);
  expect(deliveredText(target)).not.toContain('canary');

  await laptop.json('sync', moved);
  expect(await laptop.json('sink', 'backfill', 'archive', '--yes')).toMatchObject({ rows: 1 });
  expect(deliveredRows(target)).toHaveLength(403);
});
