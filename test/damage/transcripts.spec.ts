import { appendFileSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { Closers } from '../../apps/server/src/closers';
import { openEmbeddedDatabase } from '../../apps/server/src/databases';
import { claudeSession, deliveredLines, deliveredText, filesUnder, jsonLines, Laptop } from '../support';
import { drop, wipe } from './parts.fixture';

const laptop = new Laptop();
const [shop, diary, scratch] = ['shop', 'diary-of-ada', 'scratch'].map((name) => laptop.mkdir(name));
const [wiped, gone, torn, lists] = [claudeSession(), claudeSession(), claudeSession(), claudeSession()];
const fileOf = ({ id }: { id: string }) => `.claude/projects/shop/${id}.jsonl`;
afterAll(() => laptop.dispose());

async function inDatabase(...statements: string[]) {
  const closers = new Closers();
  try {
    const { dataSource } = await openEmbeddedDatabase(laptop.weirHome, closers);
    await dataSource.query("SELECT set_config('weir.workspace', id::text, false) FROM tenancy.workspaces");
    const results: { start: Buffer }[][] = [];
    for (const statement of statements) results.push(await dataSource.query(statement));
    return results.at(-1)!;
  } finally {
    await closers.close();
  }
}

/** Flips a bit of the database's files, at some distance from each place that has these bytes. */
function flipInFiles(bytes: Buffer, distance = 0) {
  let flipped = 0;
  for (const file of filesUnder(join(laptop.weirHome, 'database', 'base'))) {
    const content = readFileSync(file);
    for (let at = content.indexOf(bytes); at >= 0; at = content.indexOf(bytes, at + 1)) {
      content[at + distance] ^= 4;
      writeFileSync(file, content);
      flipped++;
    }
  }
  expect(flipped).toBeGreaterThan(0);
}

it('takes rows from transcripts, but none that was erased or ignored, and none twice', async () => {
  const erased = laptop.mkdir('erased');
  laptop.write('scratch/.hypignore', 'ignore');
  const places = { shop, diary, scratch, erased };
  for (const session of [wiped, lists]) {
    const lines = Object.entries(places).map(([name, cwd]) => session.user(cwd, `said in ${name}`));
    laptop.write(fileOf(session), jsonLines([...lines, session.user(shop, 'password=hunter2-Xk29-ddQ1')]));
  }
  laptop.write(fileOf(torn), jsonLines([torn.user(shop, randomBytes(6000).toString('hex'))]));
  const { api, stop } = await laptop.serve();
  await api.call('PUT', '/v1/policy/rules', { kind: 'directory', target: diary, class: 'local-only' });
  await laptop.json('import');
  await api.call('POST', '/v1/erasures', { kind: 'directory', target: erased });
  laptop.write(fileOf(gone), jsonLines([gone.user(shop, 'one'), gone.user(shop, 'two')]));
  await laptop.json('import');
  await api.call('POST', '/v1/sinks', { name: 'hooked', target: laptop.path('later'), paused: true });
  const before = (await api.request('GET', '/v1/rows?includeLocalOnly=true')).text;
  await stop();

  const [{ start }] = await inDatabase(
    wipe('segments', 'body', wiped.id),
    wipe('row_keys', 'sealed_keys', lists.id),
    drop('segments', gone.id),
    "UPDATE capture.files SET sealed_cursor = '\\x0102' WHERE sealed_cursor IS NOT NULL",
    'SELECT substring(body FOR 16) AS start FROM capture.segments ORDER BY length(body) DESC LIMIT 1',
  );
  // The number of the value's first chunk, so that PostgreSQL itself fails to read it.
  flipInFiles(start, -8);
  laptop.write('scratch/.hypignore', 'full');
  const served = await laptop.serve();

  const rescan = await laptop.run(
    'import',
    '--rescan',
    laptop.path(fileOf(wiped)),
    laptop.path(fileOf(gone)),
    '--json',
  );
  expect(JSON.parse(rescan.stdout)).toMatchObject({
    rows: 0,
    duplicates: 0,
    waiting: [{ reason: expect.stringContaining('weir doctor --repair') }, {}],
  });
  // It rewrites every table, the unreadable value's too.
  await laptop.json('erase', '--session', 'another', '--yes');
  const { faults } = JSON.parse((await laptop.run('doctor', '--json')).stdout);
  expect(faults.map(({ code, session }) => `${code} ${session}`).sort()).toEqual(
    [
      `damaged-body ${wiped.id}`,
      `damaged-body ${torn.id}`,
      'missing-segment null',
      `damaged-row-keys ${lists.id}`,
    ].sort(),
  );

  mkdirSync(laptop.path('elsewhere'));
  renameSync(laptop.path(fileOf(torn)), laptop.path('elsewhere', 'torn.jsonl'.replace('torn', torn.id)));
  expect(JSON.parse((await laptop.run('doctor', '--repair', '--json')).stdout).faults).toMatchObject([
    { code: 'lost-rows', session: torn.id },
  ]);
  expect(await laptop.json('doctor', '--repair', laptop.path('elsewhere'))).toMatchObject({ faults: [] });
  expect((await served.api.request('GET', '/v1/rows?includeLocalOnly=true')).text).toBe(before);

  appendFileSync(
    laptop.path(fileOf(lists)),
    jsonLines([lists.user(shop, 'new', { timestamp: '2099-01-01T00:00:00.000Z' })]),
  );
  expect(await laptop.json('import')).toMatchObject({ rows: 1, pending: 0 });
  await served.api.call('POST', '/v1/sinks/hooked/resume');
  await laptop.json('export');
  expect(deliveredText(laptop.path('later'))).not.toMatch(/said in (diary|scratch|erased)|hunter2/);
  const lines = deliveredLines(laptop.path('later'));
  expect([lines.length > 4, new Set(lines).size]).toEqual([true, lines.length]);
  await served.stop();
});
