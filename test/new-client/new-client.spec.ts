import { execFile } from 'node:child_process';
import { cpSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { root } from '../../tools/run/paths';
import { claudeSession, deliveredText, jsonLines, Laptop, scratchDirectory } from '../support';
import { onTerminal } from '../terminal/terminal.fixture';

// The build's output is copied too, so that the empty database need not be made again.
const BUILT_FROM = 'apps libs services tools dist package.json package-lock.json tsconfig.base.json .swcrc';

const copy = scratchDirectory();
const laptop = new Laptop({}, scratchDirectory(), join(copy, 'dist/weir.js'));
const [shop, diary] = [laptop.mkdir('shop'), laptop.mkdir('diary')];
let result;

/** All that a new client takes: its folder, and its name in the list. */
async function buildWithToy() {
  for (const name of BUILT_FROM.split(' ')) cpSync(join(root, name), join(copy, name), { recursive: true });
  symlinkSync(join(root, 'node_modules'), join(copy, 'node_modules'));
  cpSync(join(__dirname, 'toy'), join(copy, 'libs/agents/src/toy'), { recursive: true });
  const list = join(copy, 'libs/agents/src/clients.ts');
  writeFileSync(
    list,
    `import { toy } from './toy';\n${readFileSync(list, 'utf8').replace('= [', '= [toy, ')}`,
  );
  await promisify(execFile)(process.execPath, ['tools/build/main.js'], { cwd: copy });
}

function chat(name: string, cwd: string, ...lines: object[]) {
  const at = (place: number) => new Date(Date.UTC(2026, 0, 1, 0, place)).toISOString();
  const written = lines.map((line, place) => ({ chat: name, in: cwd, at: at(place), ...line }));
  return laptop.write(`.toy/chats/${name}.jsonl`, jsonLines(written));
}

function claudeReads(file: string, text: string) {
  const { id, call, result } = claudeSession();
  const lines = [call(shop, 'read', 'Read', { file_path: file }), result(shop, 'read', text)];
  laptop.write(`.claude/projects/shop/${id}.jsonl`, jsonLines(lines));
}

beforeAll(async () => {
  await buildWithToy();
  chat('open', shop, { toy: 'ask', say: 'SHIPS-prompt' }, { toy: 'tell', say: 'SHIPS-reply', spent: 7 });
  chat(
    'exposed',
    shop,
    { toy: 'ask', say: 'SHIPS-before' },
    { toy: 'look', file: '../diary/monday.md', saw: 'STAYS-read' },
    { toy: 'tell', say: 'STAYS-after', spent: 100 },
  );
  claudeReads(chat('private', diary, { toy: 'ask', say: 'STAYS-diary' }), 'STAYS-transcript');
  claudeReads(laptop.write('.toy/drafts.txt', ''), 'STAYS-unlisted');
  claudeReads(laptop.write('.toy/settings.ini', ''), 'SHIPS-settings');

  await laptop.serve();
  await laptop.json('policy', 'set', diary, 'local-only');
  result = await laptop.json('sync', '--to', 'archive');
});

afterAll(async () => {
  await laptop.dispose();
  rmSync(copy, { recursive: true });
});

const delivered = (pattern: RegExp) => deliveredText(laptop.path('archive')).match(pattern)?.sort();

it('is imported from its usual folder', async () => {
  expect(result.import).toMatchObject({ files: 6, rows: 12, rejected: [] });
  expect(await laptop.json('rows', '--source', 'toy', '--include-local-only')).toHaveLength(6);
});

it('is judged by its directories, the paths that it touches, and what its model has seen', async () => {
  expect(delivered(/\w+-(prompt|reply|before|read|after|diary)/g)).toEqual([
    'SHIPS-before',
    'SHIPS-prompt',
    'SHIPS-reply',
  ]);
  expect(await laptop.json('sessions', '--held', '--source', 'toy')).toMatchObject([{ session: 'exposed' }]);
});

it("has its folder kept from another client's rows, but for its open files", () => {
  expect(delivered(/\w+-(transcript|unlisted|settings)/g)).toEqual(['SHIPS-settings']);
});

it('has its tokens counted', async () => {
  expect(await laptop.json('usage', '--by', 'model')).toMatchObject([{ key: 'tin', output: 7 }]);
});

it('has its sessions titled', async () => {
  const sessions = await laptop.json('sessions', '--source', 'toy');
  expect(sessions.map(({ title }) => title).sort()).toEqual(['SHIPS-before', 'SHIPS-prompt']);
});

it('is shown as words, not as JSON', async () => {
  const { bytes } = await onTerminal(laptop, ['rows', '--session', 'open']).ended;
  expect(bytes).toMatch(/ask +SHIPS-prompt\r\n.*tell +SHIPS-reply/);
});
