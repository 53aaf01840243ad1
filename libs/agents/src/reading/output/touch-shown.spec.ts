import fc from 'fast-check';
import { DIARY, ENTRY, SHOP } from '../lines.fixture';
import { withoutParents } from '../paths/absolute-path';
import { Places } from '../paths/places';
import { touchShellPaths } from '../shell/touch-shell-paths';
import { touchShown, touchSpelt } from './touch-shown';

const HOME = '/home/ada';
const NOTES = `${SHOP}/notes`;
const DAY = `${NOTES}/day.md`;

function shownBy(command: string, output: string, cwd = SHOP, root: string | null = SHOP) {
  const [call, result] = [new Places(cwd, HOME), new Places(cwd, HOME)];
  touchShellPaths(command, call);
  const isWhole = touchShown([output], call.toCall(), result, {
    home: HOME,
    repositoryRoot: () => root ?? undefined,
  });
  return { touched: result.touched.map(withoutParents), searched: result.searched, isWhole };
}

it.each([
  [`Reading ${ENTRY}.`, [DIARY]],
  [`${ENTRY}:12:Dear`, [ENTRY]],
  ['see ~/diary/monday.md and ~/diary/tuesday.md', [DIARY]],
  [`at run (file://${ENTRY}:1:2)`, [DIARY]],
  [`\x1b[35m${ENTRY}\x1b[0m`, [DIARY]],
  [`+${DIARY}`, [DIARY]],
  [`[match]${ENTRY} Dear`, [DIARY]],
  [`hit(2)${ENTRY}`, [DIARY]],
  ['[match]/mnt/vault/day.md', ['/mnt/vault']],
  [`正在读取${ENTRY}`, [DIARY]],
  [JSON.stringify({ hits: [{ [ENTRY]: 'Dear' }] }), [DIARY]],
  [`Got ${JSON.stringify(`one\n${ENTRY}\ntwo`)}`, [DIARY]],
  [`Got ${ENTRY.replaceAll('/', '\\/')}`, [DIARY]],
  ['../diary/monday.md: Dear', [ENTRY]],
  ['==> ../diary/monday.md <==', [DIARY]],
  ['notes/day.md: Dear', [DAY]],
  ['/vault/ada/day.md', ['/vault/ada']],
  ['C:\\Users\\ada\\diary\\day.md', ['C:\\Users\\ada\\diary']],
  ['in "C:\\\\Users\\\\ada\\\\diary\\\\day.md"', ['C:\\Users\\ada\\diary']],
  ['\\\\wsl$\\Ubuntu\\home\\ada\\diary\\day.md', ['\\\\wsl$\\Ubuntu\\home\\ada\\diary']],
  [`${HOME}/.claude/settings.json`, [`${HOME}/.claude/settings.json`]],
  [`${HOME}/notes.md`, [`${HOME}/notes.md`]],
])('finds the place in %j', (output, places) => {
  expect(shownBy('./run', output).touched).toEqual(places);
});

it.each(['My Diary', 'Dropbox (Personal)', "Ada's old notes", 'Work - Private'])(
  'finds the directory %j',
  (name) => {
    for (const output of [`${HOME}/${name}/day.md: Dear`, `in ${HOME}/${name}/day.md, Dear`]) {
      expect(shownBy('./run', output).touched.join('\n')).toContain(`${HOME}/${name}`);
    }
  },
);

it.each([
  'GET /api/users 200\n/api/users/1',
  'https://example.com/home/ada/diary and //home/ada',
  "s/home/away/g; /* a comment */ x = a /b/ c; import a from '../../lib/a.js';",
  'printf("Error %s:\\n"); "A:\\nB"',
  'You are /root/look',
  'in app/[id]/home/page and ${base}/data/a',
  `HOME=${HOME}\n${SHOP} is clean\nmatches ~/**/*.md`,
])('takes nothing in %j for a place', (output) => {
  expect(shownBy('./run', output).touched).toEqual([]);
});

it('keeps to a cwd that has spaces', () => {
  const cwd = `${HOME}/My Projects/shop`;
  expect(shownBy('./run', `in ${cwd}/src/a.ts and ${cwd}`, cwd).touched).toEqual([`${cwd}/src`]);
});

it('reads backslashes as separators on Windows', () => {
  const cwd = 'C:\\Users\\ada\\shop';
  for (const command of ['./run', 'rg plum ..']) {
    const { touched } = shownBy(command, '..\\diary\\day.md:1:Dear', cwd);
    expect(touched).toEqual(['C:\\Users\\ada\\diary\\day.md']);
  }
});

it.each([
  ['rg plum', 'notes/day.md:1:plum\nnotes/day.md-2-a ../../../b', [DAY]],
  ['rg -B1 plum', "notes/day.md-import '../../../b/c'", [DAY]],
  ['rg plum', 'day.md:plum', [`${SHOP}/day.md`]],
  ['rg --heading plum', 'notes/day.md\n1:plum a/b', [NOTES]],
  ['rg -l plum', 'my notes/2026-01-02/day.md', [`${SHOP}/my notes/2026-01-02`]],
  ['rg -l plum', '2026 taxes/a.pdf', [`${SHOP}/2026 taxes`, `${SHOP}/taxes`]],
  ['grep -r plum', 'Binary file notes/a.db matches', [NOTES]],
  ['cd ~ && find .', '.\n./diary\n./diary/monday.md\n./shop', [DIARY]],
  ['find ~ -print0', `${SHOP}/src/a.ts\0${HOME}/My Diary/a.md\0`, [`${SHOP}/src`, `${HOME}/My Diary`]],
  ['find /', '/vault/ada', ['/vault/ada']],
  ['ls -R ..', '..:\ndiary\n\n../diary:\nmonday.md', [DIARY]],
  ['du -h', '4.0K\t./notes\n8.0K\t.', [NOTES]],
  ['find . | xargs wc -l', '  12 ./notes/day.md\n  12 total', [NOTES]],
  ['git ls-files', '"caf\\303\\251/day.md"', [`${SHOP}/café`]],
  ['grep -r plum ./', './/notes/day.md:plum', [DAY]],
  ['rg plum; ./run', `${ENTRY}   "Dear"`, [DIARY]],
  ['rg plum; cat a.md', 'Things to do:\n- buy plums', []],
  ['rg plum', 'notes/The "big" day.md:plum', [NOTES, `${NOTES}/The "big" day.md`]],
  ['rg plum', 'notes/a; b <draft>:plum', [NOTES]],
  ['rg -l plum', 'a = b/day   2.md', [`${SHOP}/a = b`]],
  ['rg plum; cat a.js', 'x = ../diary/a.js\n// see a/b.js', []],
  ['ls ..', 'diary\nshop', []],
])('reads the names that %j prints in %j', (command, output, places) => {
  expect(shownBy(command, output).touched).toEqual(places);
});

describe('git, run beneath the top of its repository', () => {
  const cwd = `${SHOP}/src`;

  it.each([
    ['git diff', 'diff --git a/notes/day.md b/notes/day.md\n--- a/notes/day.md\n+++ b/notes/day.md', [DAY]],
    ['./review', 'diff --git i/my notes/a w/my notes/a', [`${SHOP}/my notes/a`]],
    [
      'git diff --no-prefix',
      'diff --git notes/day.md notes/day.md\n--- notes/day.md\n+++ notes/day.md',
      [DAY],
    ],
    ['git show', 'diff --git "a/caf\\303\\251/a" "b/caf\\303\\251/a"', [`${SHOP}/café/a`]],
    ['git show', 'diff --git a/a b b/notes/day.md\nrename to notes/day.md', [DAY]],
    ['git log --graph -p', '* commit a\n| | diff --git a/notes/day.md b/notes/day.md', [DAY]],
    ['git lg -p', '* a Start\n  diff --git a/notes/day.md b/notes/day.md', [DAY]],
    ['git log --graph --stat', '* a Fix\n|  notes/day.md | 2 +-', [NOTES]],
    ['git show', 'diff --cc notes/day.md', [DAY]],
    ['./review', '--- /dev/null\n+++ ../notes/day.md\t2026-01-02', [DAY, NOTES]],
    ['git diff --stat', ' notes/day.md | 2 +-\n 1 file changed', [NOTES]],
    ['git pull', ' {old => notes}/day.md | 0', [`${SHOP}/old`, NOTES]],
    ['git diff --stat', ' .../notes/day.md | 2 +-', ['**/notes']],
    ['git log --oneline --name-only', 'abc1234 Fix a/b\nnotes/day.md', [NOTES]],
    ['git diff --name-status', 'R100\tday.md\tnotes/day.md', [`${SHOP}/day.md`, NOTES]],
    ['git diff --numstat', '1\t2\tnotes/day.md', [NOTES]],
    ['git commit', ' create mode 100644 notes/day.md', [NOTES]],
    ['git status --porcelain', ' M notes/day.md', [NOTES]],
    ['git status -s', '?? ../notes/day.md', [NOTES]],
    ['git status', 'On branch a/b\n\tmodified:   ../notes/day.md', [NOTES]],
  ])('%j shows %j', (command, output, places) => {
    expect(shownBy(command, output, cwd).touched).toEqual(places);
  });

  it('goes by the overlap with the cwd where the top is unknown, or else by any directory of that name', () => {
    const diff = (name: string) => shownBy('git diff', `diff --git a/${name} b/${name}`, cwd, null).touched;
    expect(diff('src/a.ts')).toEqual([`${cwd}/a.ts`]);
    expect(diff('notes/day.md')).toEqual(['**/notes', `${cwd}/notes/day.md`]);
  });
});

it.each(['... [200 characters truncated] ...', 'a…9 tokens truncated…b', '... 64 bytes omitted ...'])(
  'knows by %j that an output is not whole',
  (mark) => {
    expect([mark, 'a'].map((line) => shownBy('find ~', `a\n${line}\nb`).isWhole)).toEqual([false, true]);
  },
);

it('covers every path of an output of any length, within its bound', () => {
  const name = fc.stringMatching(/^[a-z]{1,6}$/);
  const path = fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join('/'));
  fc.assert(
    fc.property(fc.nat(1500), path, fc.constantFrom('find ~', './run'), (before, folder, command) => {
      const others = Array.from({ length: before }, (_, n) => `${SHOP}/${n}/a.ts\n`).join('');
      const { touched, searched } = shownBy(command, `${others}${HOME}/${folder}/day.md`);
      expect(touched.length).toBeLessThan(1040);
      expect(touched).toContain(`${HOME}/${folder}`);
      expect(searched.length > 0).toBe(before >= 1000);
      expect(searched).not.toContain(HOME);
    }),
    { seed: 1, numRuns: 20 },
  );
});

it.each([
  '/',
  '/home/a ',
  '/home/a/',
  '../',
  'a/',
  ' ',
  'C:\\a',
  '\\\\wsl',
  '@',
  '--- a\n',
  '1 ',
  '.a-',
  ' a |',
  '{',
])('takes time in step with an output that repeats %j', (piece) => {
  const text = `diff --git ${piece.repeat(200_000 / piece.length)}\n ${piece.repeat(200_000 / piece.length)}`;
  const start = process.cpuUsage();
  shownBy('rg a; git status; git diff --stat; git log --name-only', text);
  touchSpelt(text, new Places(SHOP, HOME));
  expect(process.cpuUsage(start).user).toBeLessThan(2e6);
});

it.each([
  [`Summarise ${ENTRY}, please`, [ENTRY]],
  ['What is in `~/diary`?', [DIARY]],
  ['Compare it with ../diary/monday.md.', [ENTRY]],
  ['Read @notes/day.md and @"my notes/a"', [DAY, `${SHOP}/my notes/a`]],
  ['Open ~/My Diary now', [`${HOME}/My`, `${HOME}/My Diary`]],
  ['Compare it with /clients/acme/offer.md.', ['/clients/acme/offer.md']],
  ['/init, then ask @bob or bob@example.com about /api/users and/or src/a.ts', []],
])('finds what the prompt %j spells', (prompt, paths) => {
  const places = new Places(SHOP, HOME);
  touchSpelt(prompt, places);
  expect(places.touched.map(withoutParents)).toEqual(paths);
});

it.each(['src/a.js:1: // output truncated', 'src/a.js:log("5 lines omitted [truncated]")'])(
  'does not take the hit %j for a cut',
  (hit) => expect(shownBy('rg a', `${hit}\n${hit}`).isWhole).toBe(true),
);

it.each([
  'Warning: truncated output (original token count: 9)',
  '[... omitted 2 of 9 lines ...]',
  '[OUTPUT TRUNCATED - exceeded 9 token limit]',
  '... [output truncated - 9KB removed]',
])('takes the line %j for a cut', (mark) => expect(shownBy('rg a', `a\n${mark}`).isWhole).toBe(false));

it('keeps each file whose content is shown, since any may be a link', () => {
  const hits = Array.from({ length: 200 }, (_, n) => `notes/${n}.md:plum\n`).join('');
  expect(shownBy('grep -R plum', `${hits}notes/day.md:plum`).touched).toContain(DAY);
});

describe('a secret’s marker', () => {
  const key = '[redacted:openai-key]';

  it.each([
    ['./run', `${HOME}/${key}/a.md: Dear`, `${HOME}/${key}/a.md`],
    ['rg Dear', `${key}/a.md:Dear`, `${SHOP}/${key}/a.md`],
    ['find ~', `${HOME}/my-${key}`, `${HOME}/my-${key}`],
    ['git diff --stat', ` ${key}/a.md | 2 +-`, `${SHOP}/${key}`],
    ['git diff', `Only in ${key}: a.md`, `${SHOP}/${key}`],
  ])('is part of a name that %j prints in %j', (command, output, path) => {
    expect(shownBy(command, output).touched).toEqual([path]);
  });

  it('is part of a name in a prompt', () => {
    const places = new Places(SHOP, HOME);
    touchSpelt(`See ~/${key}/a.md and @${key}/b.md`, places);
    expect(places.touched).toEqual([`${HOME}/${key}/a.md`, `${SHOP}/${key}/b.md`]);
  });
});

it.each([
  ['cat $(git ls-files)', [SHOP]],
  ['for f in $(git diff --name-only); do cat "$f"; done', [SHOP]],
  ['head `git ls-files src`', [`${SHOP}/src`]],
  ['git ls-files; cat a.md', []],
])('counts the files that git hands on in %j as searched', (command, trees) => {
  const places = new Places(SHOP, HOME);
  touchShellPaths(command, places);
  expect(places.searched.map(withoutParents)).toEqual(trees);
});
