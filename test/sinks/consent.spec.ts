import {
  mockServer,
  type Received,
  recording,
} from '../../libs/shared/src/platform/egress/mock-server.fixture';
import { claudeSession, Command, eventually, jsonLines, Laptop } from '../support';
import { KEYS, onTerminal } from '../terminal/terminal.fixture';

const received: Received[] = [];
const laptops: Laptop[] = [];
let receiver: Awaited<ReturnType<typeof mockServer>>;

beforeAll(async () => (receiver = await mockServer(recording(received))));
afterEach(async () => {
  await Promise.all(laptops.splice(0).map((laptop) => laptop.dispose()));
  received.length = 0;
});
afterAll(() => receiver.close());

/** A fresh home, whose Claude Code has two sessions. */
async function withHistory() {
  const laptop = new Laptop({ WEIR_EGRESS_ALLOW: `127.0.0.1:${receiver.port}` });
  laptops.push(laptop);
  const write = (file, text) => laptop.write(file, jsonLines([claudeSession().user('/work/shop', text)]));
  write('.claude/projects/shop/a.jsonl', 'OLD-shop');
  write('.claude/projects/blog/b.jsonl', 'OLD-blog');
  const { api } = await laptop.serve();
  const add = ['sink', 'add', 'company', receiver.origin];
  return { laptop, api, write, add };
}
const sent = () => received.flatMap(({ body }) => body.toString().match(/(OLD|NEW)-\w+/g) ?? []).sort();

it('on a terminal offers to record the history, and asks about a preview that shows it', async () => {
  const { laptop, add } = await withHistory();
  const terminal = onTerminal(laptop, add, { cols: 300 });
  await terminal.shows(/Record 2 transcripts .* first, so that the preview shows them\?/);
  terminal.press(`y${KEYS.enter}`);
  await terminal.shows(/would send 2 rows[^]*Send these rows, and later rows/);
  expect(sent()).toEqual([]);
  terminal.press(`y${KEYS.enter}`);
  expect((await terminal.ended).status).toBe(0);
  await laptop.json('sync');
  expect(sent()).toEqual(['OLD-blog', 'OLD-shop']);
});

it('names the history in its question if it may not record it', async () => {
  const { laptop, add } = await withHistory();
  const terminal = onTerminal(laptop, add, { cols: 300 });
  await terminal.shows('Record 2 transcripts');
  terminal.press(KEYS.enter);
  await terminal.shows(/That leaves out 2 transcripts[^]*Send these rows, those transcripts, and later/);
  terminal.press(KEYS.enter);
  await terminal.ended;
  expect((await laptop.run('rows')).stdout).not.toContain('OLD');
  expect(await laptop.json('sink', 'list')).toMatchObject([{ paused: true }]);
});

it('tells a script of the history, and records none that the script does not name', async () => {
  const { laptop, add } = await withHistory();
  const { status, stdout, stderr } = await laptop.run(...add, '--yes', '--json');
  expect([status, JSON.parse(stdout)]).toMatchObject([0, { paused: false, unrecorded: { files: 2 } }]);
  expect(stderr).toContain('That leaves out 2 transcripts');

  const named = laptop.path('.claude/projects/shop');
  await laptop.json('sync', named);
  expect(sent()).toEqual(['OLD-shop']);
  const remarks = [
    await laptop.run('sink', 'preview', 'company'),
    await laptop.run('sync', named, '--to', `${receiver.origin}/other`),
    await laptop.run('sink', 'add', 'late', `${receiver.origin}/late`, '--from', 'now', '--yes'),
  ];
  for (const remark of remarks) expect(remark.stderr).toContain('That leaves out 1 transcript ');
  await laptop.json('export');
  expect(sent()).toEqual(['OLD-shop']);
});

it('sends a sink that starts now none of the history, on a fresh home and on one that is behind', async () => {
  const { laptop, write, add } = await withHistory();
  expect((await laptop.run(...add, '--from', 'now', '--yes')).stderr).toContain('Recording 2 transcripts');
  write('.claude/projects/shop/c.jsonl', 'NEW-first');
  await laptop.json('sink', 'add', 'late', `${receiver.origin}/late`, '--from', 'now', '--yes');
  write('.claude/projects/shop/d.jsonl', 'NEW-second');
  await laptop.json('sync');
  await eventually(() => expect(sent()).toEqual(['NEW-first', 'NEW-second', 'NEW-second']));
});

it('does not record a fresh home’s history for one sink when another would send it away', async () => {
  const { laptop, add } = await withHistory();
  await laptop.json(...add, '--yes');
  const { stderr } = await laptop.run('sink', 'add', 'archive', '~/archive', '--from', 'now');
  expect(stderr).toContain('"weir sync" would send this sink 2 transcripts');
  await laptop.json('export');
  expect(sent()).toEqual([]);
});

it('imports nothing for another Weir, and says what its preview covers', async () => {
  const { laptop, api, add } = await withHistory();
  const remote = new Command({ ...laptop.env, WEIR_URL: api.url, WEIR_TOKEN: api.token }, laptop.home);
  const { status, stderr } = await remote.run(...add, '--from', 'now', '--yes');
  expect([status, stderr]).toEqual([0, expect.stringContaining('what the server holds now')]);
  expect((await laptop.run('rows')).stdout).not.toContain('OLD');
});
