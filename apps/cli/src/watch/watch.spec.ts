import { appendFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import {
  claudeSession,
  deliveredRows,
  deliveredText,
  eventually,
  importManyRows,
  jsonLines,
  type Laptop,
  stuckReader,
  transcript,
  useLaptop,
} from '../laptop.fixture';

let laptop: Laptop;
useLaptop((fresh) => (laptop = fresh));

async function watching(...args: string[]) {
  const watch = laptop.start('sync', '--watch', ...args);
  await eventually(() => expect(watch.output.stderr).toContain('Watching'));
  return watch;
}

const QUICK_SINK = ['--to', 'out', '--flush', '1s'];
const arrives = (text: string) => eventually(() => expect(deliveredText(laptop.path('out'))).toContain(text));

async function writeAndSee(path: string, text: string) {
  appendFileSync(laptop.path(path), transcript(text));
  await arrives(text);
}

it('follows folders that appear, are nested, and are deleted and made again', async () => {
  const watch = await watching(...QUICK_SINK);

  laptop.mkdir('.claude/projects/shop');
  await writeAndSee('.claude/projects/shop/a.jsonl', 'in a new root');
  await writeAndSee('.claude/projects/shop/a.jsonl', 'appended');

  laptop.write('elsewhere/session/subagents/b.jsonl', transcript('moved in'));
  renameSync(laptop.path('elsewhere'), laptop.path('.claude/projects/other'));
  await arrives('moved in');
  await writeAndSee('.claude/projects/other/session/subagents/b.jsonl', 'deep down');

  rmSync(laptop.path('.claude'), { recursive: true });
  laptop.mkdir('.claude/projects/shop');
  await writeAndSee('.claude/projects/shop/c.jsonl', 'made again');
  await writeAndSee('.claude/projects/shop/c.jsonl', 'still followed');

  expect((await watch.stop()).status).toBe(0);
  expect(deliveredRows(laptop.path('out'))).toHaveLength(6);
});

it('says when a session comes to be held', async () => {
  const diary = laptop.mkdir('diary');
  laptop.write('diary/.hypignore', 'local-only');
  const [claude, shop] = [claudeSession(), laptop.mkdir('shop')];
  const file = laptop.write('logs/a.jsonl', jsonLines([claude.user(shop, 'Hello')]));
  const watch = await watching('logs', ...QUICK_SINK);
  expect(watch.output.stderr).not.toContain('held');

  const read = claude.call(shop, 'one', 'Read', { file_path: `${diary}/tuesday.md` });
  appendFileSync(file, jsonLines([read, claude.result(shop, 'one', 'A day'), claude.user(shop, 'Thanks')]));
  await eventually(() => expect(watch.output.stderr).toContain('1 session is held'));
});

it('follows symbolic links, and a named file whatever it is called', async () => {
  symlinkSync(laptop.mkdir('real'), laptop.path('root'));
  symlinkSync(laptop.write('far/file.txt', ''), laptop.path('real/file.jsonl'));
  laptop.write('named.log', transcript('at the start'));
  await watching('root', 'named.log', ...QUICK_SINK);

  await writeAndSee('real/a.jsonl', 'behind the root');
  await writeAndSee('far/file.txt', 'behind a linked file');
  await writeAndSee('named.log', 'in the named file');
  symlinkSync(laptop.mkdir('far/folder'), laptop.path('real/folder'));
  await writeAndSee('far/folder/b.jsonl', 'behind a new link');
  await writeAndSee('far/folder/b.jsonl', 'and again');
});

it('delivers the very last line when it is stopped, and reports as one JSON value', async () => {
  const file = laptop.write('logs/a.jsonl', transcript('first'));
  const watch = await watching('logs', '--to', 'out', '--flush', '1h', '--json');

  appendFileSync(file, transcript('last'));
  const { status, stdout } = await watch.stop('SIGINT');

  expect(status).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ import: { rows: 2 }, export: { rows: 2 } });
  expect(deliveredRows(laptop.path('out'))).toHaveLength(2);
});

it('takes over when the serve that hosts it is killed', async () => {
  laptop.mkdir('logs');
  const server = await laptop.serve();
  await watching('logs', ...QUICK_SINK);
  await writeAndSee('logs/a.jsonl', 'through serve');

  await server.stop('SIGKILL');

  await writeAndSee('logs/a.jsonl', 'on its own');
});

it('takes over delivery when a one-shot host ends, with no change to prompt it', async () => {
  await importManyRows(laptop);
  await laptop.json('sink', 'add', 'out', 'out', '--from', 'now', '--flush', '1s');
  const host = await stuckReader(laptop);
  await watching(laptop.mkdir('logs'));
  await laptop.json('import', laptop.write('a.jsonl', transcript('left by the host')));

  await host.finish();

  await arrives('left by the host');
});

it('reports a rejected line and a failing sink once, and keeps going', async () => {
  const file = laptop.write('logs/a.jsonl', transcript('first'));
  await laptop.json('sink', 'add', 'broken', 'broken', '--flush', '1s');
  const watch = await watching('logs', ...QUICK_SINK);
  rmSync(laptop.path('broken'), { recursive: true, force: true });
  laptop.write('broken', 'a file in its place');

  appendFileSync(file, '{broken\n');
  await writeAndSee('logs/a.jsonl', 'second');
  await eventually(() => expect(watch.output.stderr).toContain('Sink broken cannot deliver'));
  await writeAndSee('logs/a.jsonl', 'third');

  expect(watch.output.stderr.match(/a\.jsonl:2|Sink broken/g)).toEqual(['a.jsonl:2', 'Sink broken']);
  expect((await watch.stop()).status).toBe(0);
});

it('fails at once in a workspace that does not exist', async () => {
  expect((await laptop.run('sync', '--watch', laptop.mkdir('logs'), '--workspace', 'nowhere')).status).toBe(
    1,
  );
});
