import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { appendFileSync, chmodSync, readFileSync } from 'node:fs';
import { claudeSession, codexSession, dataOf, jsonLines, Laptop, WEIR } from '../support';
import { MIB, NOTHING, texts, WORK } from './importing.fixture';

const laptop = new Laptop();
afterAll(() => laptop.dispose());

const dataIn = (output: string) => output.split('\n').slice(0, -1).map(dataOf);
const stored = async (session) => dataIn((await laptop.run('rows', '--session', session.id)).stdout);

/** Runs a shell script in which `weir` is the command, under `wrapper`. Gives what each named step did. */
function script(wrapper: string[], steps: string, env = {}) {
  const prelude =
    'step() { name=$1; shift; "$NODE" "$WEIR" "$@" >$name.out 2>$name.err; echo $? >$name.status; }';
  const [program, ...args] = [...wrapper, 'sh', '-c', `${prelude}\n${steps}`];
  execFileSync(program, args, {
    cwd: laptop.home,
    env: { PATH: process.env.PATH, ...laptop.env, NODE: process.execPath, WEIR, ...env },
  });
  return (name: string) => {
    const [stdout, stderr, status] = ['out', 'err', 'status'].map((part) =>
      readFileSync(laptop.path(`${name}.${part}`), 'utf8'),
    );
    return { stdout, stderr, status: Number(status) };
  };
}

test("finds the clients' own folders, and carries on from one run to the next", async () => {
  const [claude, codex, archived] = [claudeSession(), codexSession(), codexSession()];
  const line = claude.user(WORK, 'again');
  const file = laptop.write(`.claude/projects/-work-shop/${claude.id}.jsonl`, jsonLines([line]));
  laptop.write('.codex/sessions/2026/03/01/rollout-a.jsonl', jsonLines([codex.meta(WORK)]));
  laptop.write('.codex/archived_sessions/rollout-b.jsonl', jsonLines([archived.meta(WORK)]));
  expect(await laptop.json('import')).toMatchObject({ ...NOTHING, files: 3, rows: 3 });

  appendFileSync(file, `${jsonLines([line])}{"half`);
  expect(await laptop.json('import')).toMatchObject({ ...NOTHING, rows: 1, pending: 1 });
  expect(await laptop.json('import', '--rescan')).toMatchObject({ ...NOTHING, duplicates: 4, pending: 1 });
  expect(await stored(claude)).toEqual(texts([line, line]));
});

test.each([
  ['a malformed line', 'malformed', () => '{"type":"user",}', /not valid JSON/],
  ['a line far over the limit', 'far', () => `{"a":"${' '.repeat(100 * MIB)}"}`, /limit of 64 MiB/],
])('names %s, fails, and loses nothing else', async (_, name, bad, cause) => {
  const session = claudeSession();
  const [before, after, later] = texts(['before', 'after', 'later'].map((text) => session.user(WORK, text)));
  const file = laptop.write(`${name}.jsonl`, jsonLines([before, bad(), after]));
  const { status, stdout, stderr } = await laptop.run('import', file);
  expect(status).toBe(1);
  expect(stdout + stderr).toContain(`${name}.jsonl:2`);
  expect(stdout + stderr).toMatch(cause);

  appendFileSync(file, later);
  expect(await laptop.json('import', file)).toMatchObject({ ...NOTHING, rows: 1 });
  expect(await stored(session)).toEqual([before, after, later]);
});

test('names a file and a folder that it may not read, and reads them once it may', async () => {
  const session = claudeSession();
  const lines = texts(['a', 'b', 'c'].map((text) => session.user(WORK, text)));
  laptop.write('locked/a.jsonl', lines[0]);
  const file = laptop.write('locked/b.jsonl', lines[1]);
  laptop.write('locked/c/c.jsonl', lines[2]);
  const closed = [laptop.path('locked/c'), file];
  for (const path of closed) chmodSync(path, 0);

  // Root reads anything, unless it gives up the right to.
  const asUser = process.getuid() === 0 ? ['setpriv', '--bounding-set=-dac_override,-dac_read_search'] : [];
  const { status, stdout } = script(asUser, 'step locked import locked --json')('locked');
  for (const path of closed) chmodSync(path, 0o700);
  const rejected = closed.map((path) => ({
    file: path,
    line: null,
    reason: expect.stringMatching(/permission denied/),
  }));
  expect([status, JSON.parse(stdout)]).toMatchObject([1, { rows: 1, rejected }]);

  expect(await laptop.json('import', 'locked')).toMatchObject({ ...NOTHING, rows: 2 });
  expect(await stored(session)).toEqual(lines);
});

test('says that the disk is full, and when it is not, stores the rest and reports what it had rejected', () => {
  const session = claudeSession();
  const say = (count, text) => texts(Array.from({ length: count }, () => session.user(WORK, text())));
  const early = say(1, () => 'early');
  const compressible = say(20, () => 'word '.repeat(100_000));
  const noise = say(120, () => randomBytes(MIB / 4).toString('hex'));
  laptop.write('big/0.jsonl', jsonLines(early));
  const damaged = laptop.write('big/1.jsonl', jsonLines(['oops', ...compressible]));
  laptop.write('big/2.jsonl', jsonLines(noise));

  // The small disk is in a mount namespace of its own, which goes away with the script.
  const step = script(
    ['unshare', process.getuid() === 0 ? '-m' : '-Urm'],
    `mount -t tmpfs -o size=400m tmpfs disk || exit
     step early import big/0.jsonl
     cat /dev/zero >disk/ballast 2>/dev/null; truncate -s -24M disk/ballast
     step full import big
     rm disk/ballast
     step again import big --json
     step rows rows`,
    { WEIR_HOME: `${laptop.mkdir('disk')}/weir` },
  );

  expect(step('full')).toMatchObject({ status: 1, stderr: expect.stringMatching(/disk is full/) });
  const again = JSON.parse(step('again').stdout);
  expect(again).toMatchObject({ duplicates: compressible.length, rejected: [{ file: damaged, line: 1 }] });
  expect(dataIn(step('rows').stdout).join() === [...early, ...compressible, ...noise].join()).toBe(true);
});
