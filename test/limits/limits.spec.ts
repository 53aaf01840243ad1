import { gzipSync } from 'node:zlib';
import { zstdFrame } from '../../libs/shared/src/platform/zstd/zstd.fixture';
import { trajectory } from '../runs/atif.fixture';
import { claudeSession, codexSession, jsonLines } from '../support';
import { type Bench, cappedServer, MIB } from './capped.fixture';

const newBench = cappedServer();
const DAY = 86_400;
const WORK = '/work/shop';
const json = JSON.stringify;
const text = (length: number) => 'x'.repeat(length);
const items = (count: number, item: string) => `[${`${item},`.repeat(count).slice(0, -1)}]`;
/** `frame`, with its `@` grown until the whole has that size. */
const filled = (frame: string, bytes: number) => frame.replace('@', text(bytes - frame.length + 1));
const row = (members: object) => json({ source: 'test', session: 'second', data: '@', ...members });

/** Tries one size, and says why it was refused, if it was. */
type Attempt = (bench: Bench, size: number) => Promise<string | undefined>;

/** The lines around it must be stored either way. */
async function importLine(bench: Bench, line: string) {
  const session = claudeSession();
  const content = jsonLines([session.user(WORK, 'before'), line, session.user(WORK, 'after')]);
  const { rows, rejected } = await bench.import(session.id, { 'a.jsonl': content });
  expect([rows + rejected.length, rejected[0]?.line ?? 2]).toEqual([3, 2]);
  return rejected[0]?.reason;
}

/** The trajectory beside them must be stored either way. */
async function importTrajectory(bench: Bench, size: number, files: Record<string, string | Buffer>) {
  const beside = json(trajectory([`Beside ${size}`]));
  const { rows, rejected } = await bench.import(`${size}`, { ...files, 'beside.json': beside });
  expect(rows > 5).toBe(rejected.length === 0);
  expect(rows).toBeGreaterThanOrEqual(5);
  return rejected[0]?.reason;
}

const withStep = (step: string) => json(trajectory([], { steps: ['@'] })).replace('"@"', () => step);
const embedded = (depth: number) =>
  trajectory(['a'], { subagent_trajectories: depth ? [embedded(depth - 1)] : [] });
const calling = (trajectory_path: string) =>
  withStep(json({ observation: { results: [{ subagent_trajectory_ref: [{ trajectory_path }] }] } }));
const chain = (depth: number) =>
  Object.fromEntries(Array.from({ length: depth + 1 }, (_, at) => [`${at}.json`, calling(`${at + 1}.json`)]));

/** The first row, and then rows of 8 MiB up to that size. Each is packed on its own, so only once. */
function packedRequest(first: string, bytes: number) {
  const packed = (size: number) => gzipSync(`${filled(row({}), size - 1)}\n`, { level: 1 });
  const rest = packed(bytes - 15 * 8 * MIB - first.length);
  return Buffer.concat([gzipSync(first), ...Array(15).fill(packed(8 * MIB)), rest]);
}

function padded(start: string, bytes: number) {
  const content = Buffer.alloc(bytes, ' ');
  content.write(start);
  return content;
}

/** Rows with that many paths in all, of which most count as four. */
function withPaths(count: number) {
  const naming = (paths: number, name: string) =>
    row({ cwd: `/${name}`, paths: Array.from({ length: paths }, (_, at) => `${at}`) });
  return jsonLines([...Array(999).fill(naming(250, text(450))), naming(count - 999_000, 'a')]);
}

const step = (observation: string) => json({ executionId: 1, observation });

const member =
  (name: string): Attempt =>
  (bench, size) =>
    bench.post(row({ [name]: text(size) }));
const page =
  (path: string): Attempt =>
  (bench, size) =>
    bench.refusal('GET', path + size);
const episodePage =
  (path: string): Attempt =>
  async (bench, size) => {
    const run = await bench.startRun();
    await bench.api.call('POST', `/v1/runs/${run}/episodes`, {});
    return bench.refusal('GET', `/v1/runs/${run}/episodes/1/${path}${size}`);
  };
const sink =
  (members: (size: number) => object): Attempt =>
  (bench, size) =>
    bench.refusal(
      'POST',
      '/v1/sinks',
      { name: 'out', target: bench.laptop.path(bench.name), paused: true, ...members(size) },
      {},
      bench.operator,
    );
const pack = { name: 'p', version: 1, content: '@' };

// prettier-ignore
const LIMITS: [what: string, limit: number, said: RegExp, attempt: Attempt][] = [
  ['characters in a source', 128, /source.*128/, member('source')],
  ...['id', 'session', 'machine', 'type'].map((name) => [`characters in a row's ${name}`, 512, /512/, member(name)]),
  ['characters in a cwd', 32_768, /cwd.*32768/, member('cwd')],
  ['paths in a row', 200_000, /paths.*200000/, (bench, size) => bench.post(row({ paths: Array(size).fill('/a') }))],
  ['paths in a request', 1e6, /million paths/, (bench, size) => bench.post(withPaths(size))],
  ['relative paths under a long cwd', 64, /64 relative paths/, (bench, size) => bench.post(row({ cwd: `/${text(512)}`, paths: Array(size).fill('a') }))],
  ['characters in an idempotency key', 255, /255/, (bench, size) => bench.post('', String, { 'idempotency-key': text(size) })],
  ["characters in a workspace's name", 40, /40/, (bench, size) => bench.refusal('POST', '/v1/workspaces', { name: text(size) }, {}, bench.operator)],
  ["characters in an actor's name", 128, /128/, (bench, size) => bench.refusal('POST', '/v1/tokens', { role: 'read', actor: text(size) })],
  ["characters in a sink's name", 63, /63/, sink((size) => ({ name: text(size) }))],
  ['seconds between flushes', DAY, /86400/, sink((size) => ({ name: 'slow', flushSeconds: size }))],
  ["directories in a sink's scope", 100, /100/, sink((size) => ({ name: 'narrow', only: Array(size).fill(WORK) }))],
  ["characters in a rule's directory", 4096, /4096/, (bench, size) => bench.refusal('GET', `/v1/policy/explanation?dir=/${text(size - 1)}`)],
  ['characters in a secret', 8192, /8192/, (bench, size) => bench.refusal('POST', '/v1/credentials', { name: 'c', kind: 'bearer', origin: bench.api.url, secret: text(size) })],
  ['seconds of retention', 36_500 * DAY, /100 years/, (bench, keep) => bench.refusal('PUT', '/v1/retention', { class: 'rows', keep })],
  ['seconds of authority', 30 * DAY, /2592000/, async (bench, authoritySeconds) => bench.refusal('POST', `/v1/runs/${await bench.startRun()}/episodes`, { authoritySeconds })],
  ['characters in a search', 4096, /4096/, (bench, size) => bench.refusal('GET', `/v1/rows?grep=${text(size)}`)],
  ['audit entries in a page', 1000, /1000/, page('/v1/audit?limit=')],
  ['sessions in a page', 200, /200/, page('/v1/sessions?limit=')],
  ['rows in a page', 2000, /2000/, async (bench, size) => (await bench.api.postRows([{}]), page('/v1/sessions/session?limit=')(bench, size))],
  ['steps in a page', 1000, /1000/, episodePage('steps?limit=')],
  ['points in a plot', 5000, /5000/, episodePage('rewards?points=')],
  ['levels of JSON in a trajectory', 1000, /1000 deep/, (bench, size) => importTrajectory(bench, size, { 'a.json': withStep(`{"a":${'['.repeat(size - 3)}${']'.repeat(size - 3)}}`) })],
  ['levels of embedded trajectories', 64, /64 deep/, (bench, size) => importTrajectory(bench, size, { 'a.json': json(embedded(size)) })],
  ['levels of sub-agent files', 256, /256 deep/, (bench, size) => importTrajectory(bench, size, chain(size))],
  ["bits in the size of a zstd file's window", 27, /128 MiB/, async (bench, size) => (await bench.import(`${size}`, { 'a.jsonl.zst': zstdFrame(size, [`${row({})}\n`]) })).rejected[0]?.reason],
  ['bytes in a JSON request', 8 * MIB, /8 MiB/, (bench, size) => bench.refusal('POST', '/v1/packs', filled(json(pack), size))],
  ['steps in a request', 100_000, /100000/, (bench, size) => bench.steps(items(size, step('')))],
  ['bytes in a trajectory', 256 * MIB, /256 MiB/, (bench, size) => importTrajectory(bench, size, { 'a.json': padded(withStep('{}'), size) })],
  ['bytes in a line', 64 * MIB, /64 MiB/, (bench, size) => importLine(bench, filled('{"a":"@"}', size))],
  ['bytes in a step of a trajectory', 64 * MIB - 17 * 1024, /64 MiB/, (bench, size) => importTrajectory(bench, size, { 'a.json': withStep(filled('{"message":"@"}', size)) })],
  ['bytes in a request of rows, unpacked', 128 * MIB, /128 MiB/, (bench, size) => bench.post('', (first) => packedRequest(first, size), { 'content-encoding': 'gzip' })],
  ['bytes in a request of steps', 128 * MIB, /128 MiB/, (bench, size) => bench.steps(padded(step(text(32 * MIB)), size))],
  ['objects and arrays in a line', 8_000_000, /8 million/, (bench, size) => importLine(bench, `{"a":${items(size - 2, '[]')}}`)],
];

it.each(LIMITS)('%s: takes %i, and refuses one more in so many words', async (_, limit, said, attempt) => {
  const bench = await newBench();
  expect(await attempt(bench, limit + 1)).toMatch(said);
  expect(await attempt(bench, limit)).toBeUndefined();
});

it('lists 10,000 rejected lines, and counts the rest', async () => {
  const bench = await newBench();
  const line = claudeSession().user(WORK, 'hello');
  const { rows, rejected } = await bench.import('bad', {
    'a.jsonl': jsonLines([line, ...Array(10_001).fill('x'), line]),
  });
  expect([rows, rejected.length]).toEqual([2, 10_001]);
  expect(rejected.at(-1)).toMatchObject({ line: 10_002, reason: expect.stringContaining('1 more') });
});

it('reads the first 64 KiB of a marker, and takes a word beyond them for ignore', async () => {
  const { laptop, operator } = await newBench();
  const classOf = async (bytes: number) => {
    laptop.write(`marked${bytes}/.hypignore`, 'local-only\n'.padStart(bytes));
    return (await operator.call('GET', `/v1/policy/explanation?dir=${laptop.path(`marked${bytes}`)}`)).class;
  };
  expect([await classOf(64 * 1024), await classOf(64 * 1024 + 1)]).toEqual(['local-only', 'ignore']);
});

const brackets = () => '['.repeat(16 * MIB) + ']'.repeat(16 * MIB);
const bash = (command: string) => json(claudeSession().call(WORK, 'id', 'Bash', { command }));
const calls = Array(2000).fill({
  type: 'tool_use',
  name: 'Tool',
  input: { paths: Array.from({ length: 400 }, (_, at) => `${at}`) },
});

// Each of these would take gigabytes, or hours, if it were handled in the obvious way.
// prettier-ignore
it.each<[string, RegExp | undefined, (bench: Bench) => Promise<string | undefined>]>([
  ['a row of brackets', /8 million/, (bench) => bench.post(row({}).replace('"@"', brackets()))],
  ['a step of brackets', /8 million/, (bench) => bench.steps(`{"executionId":1,"observation":${brackets()}}`)],
  ['a trajectory of brackets', /8 million/, (bench) => importTrajectory(bench, 0, { 'a.json': withStep(brackets()) })],
  ['millions of paths that are numbers', /paths/, (bench) => bench.post(row({ paths: '@' }).replace(/"@"}$/, `${items(4e6, '0')}}`))],
  ['millions of steps that are numbers', /100000/, (bench) => bench.steps(items(4e6, '0'))],
  ['millions of packs that are numbers', /packs/, (bench) => bench.refusal('POST', '/v1/manifests', `{"packs":${items(4e6, '0')},"name":"m","version":1}`)],
  ['a command of millions of commands', undefined, (bench) => importLine(bench, bash('a;'.repeat(8e6)))],
  ['a find with 100,000 operands', undefined, (bench) => importLine(bench, bash(`find ${'a '.repeat(1e5)}`))],
  ["a Codex call whose arguments are brackets", undefined, async (bench) => {
    const session = codexSession();
    const call = session.line('response_item', { type: 'function_call', name: 'a', arguments: `{"a":${brackets()}}` });
    expect((await bench.import('codex', { 'a.jsonl': jsonLines([session.meta(WORK), call]) })).rows).toBe(2);
    return undefined;
  }],
  ['thousands of calls under a long cwd', undefined, (bench) => importLine(bench, json({ ...claudeSession().user(`/${text(4000)}`, ''), message: { content: calls.map((call, at) => ({ ...call, input: { ...call.input, cwd: `${at}` } })) } }))],
])('stays within its memory on %s', async (_, said, attempt) => {
  expect(await attempt(await newBench())).toEqual(said && expect.stringMatching(said));
});
