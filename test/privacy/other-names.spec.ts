import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { claudeSession, jsonLines, Laptop } from '../support';

const laptop = new Laptop();
beforeAll(() => laptop.serve());
afterAll(() => laptop.dispose());

const textsIn = (text: string) => (text.match(/(?<="content":")(PRIVATE|OPEN)-\w+/g) ?? []).sort();
const shown = async (...args) =>
  textsIn((await laptop.run('rows', '--json', '--include-local-only', ...args)).stdout);
function delivered(folder: string) {
  const files = readdirSync(laptop.path(folder, 'rows'), { recursive: true, encoding: 'utf8' });
  return textsIn(
    files
      .filter((file) => file.endsWith('.jsonl'))
      .map((file) => readFileSync(join(laptop.path(folder, 'rows'), file), 'utf8'))
      .join(''),
  );
}

it('holds, narrows, finds and erases a directory under its other names', async () => {
  const cwds = {
    'PRIVATE-mnt': '/mnt/c/Users/Ada/Taxes',
    'PRIVATE-unc': '\\\\wsl.localhost\\Ubuntu\\home\\ada\\diary',
    'PRIVATE-volume': '/System/Volumes/Data/home/ada/diary',
    'PRIVATE-worktree': '/home/ada/.codex/worktrees/a1b2/diary',
    'OPEN-mnt': '/mnt/c/Users/Ada/Shop',
    'OPEN-unc': '\\\\wsl$\\Ubuntu\\home\\ada\\blog',
  };
  for (const [text, cwd] of Object.entries(cwds))
    laptop.write(`logs/${text}.jsonl`, jsonLines([claudeSession().user(cwd, text)]));
  await laptop.json('policy', 'set', 'C:\\Users\\Ada\\Taxes', 'local-only');
  await laptop.json('policy', 'set', '/home/ada/diary', 'local-only');
  await laptop.json('sink', 'add', 'all', '~/all');
  await laptop.json('sink', 'add', 'shop', '~/shop', '--only', 'C:\\Users\\Ada\\Shop');
  await laptop.json('sync', '~/logs');

  expect([delivered('all'), delivered('shop')]).toEqual([['OPEN-mnt', 'OPEN-unc'], ['OPEN-mnt']]);
  expect(await shown('--dir', '/home/ada/blog')).toEqual(['OPEN-unc']);
  await laptop.json('erase', '--dir', '/home/ada/diary', '--yes');
  expect(await shown()).toEqual(['OPEN-mnt', 'OPEN-unc', 'PRIVATE-mnt']);
});
