import { readFileSync } from 'node:fs';
import { Laptop, dataOf, deliveredLines, filesUnder } from '../support';
import { CLIENTS, LAST_RESULT, play, type Played, type Script, type Turn } from './harness';

const laptop = new Laptop();
const [shop, blog] = [laptop.mkdir('work/shop'), laptop.mkdir('work/blog')];
const cart = laptop.write('work/shop/cart.js', 'const total = 42;\n');
const post = laptop.write('work/blog/post.md', 'On gardens\n');

const reading = (prompt: string, file = cart): Script => ({
  prompt,
  steps: [{ do: 'read', file }],
  answer: `It says ${LAST_RESULT}`,
});
const delegating = (prompt: string, script: Script, background = false): Script => ({
  prompt,
  steps: [{ do: 'delegate', script, background }],
  answer: `I am told: ${LAST_RESULT}`,
});

const scenarios = (client: string): Record<string, Turn[]> => ({
  tools: [
    {
      cwd: shop,
      prompt: 'Use every tool.',
      steps: [
        { do: 'search', pattern: 'total', dir: shop },
        { do: 'write', file: `${shop}/${client}-found.txt`, text: LAST_RESULT },
        { do: 'shell', command: 'exit 3' },
        { do: 'shell', command: 'cat post.md', dir: blog },
      ],
      answer: `The post: ${LAST_RESULT}`,
    },
  ],
  subAgent: [{ cwd: shop, ...delegating('Ask a sub-agent.', reading('Read it for me.')) }],
  background: [{ cwd: shop, ...delegating('Ask in the background.', reading('Read it meanwhile.'), true) }],
  resumed: [
    { cwd: shop, ...reading('Read the cart.') },
    { cwd: blog, ...reading('Now the post.', post) },
  ],
  forked: [
    { cwd: shop, ...reading('Start here.') },
    { cwd: shop, session: 'fork', ...reading('Try another way.') },
  ],
  compacted: [
    { cwd: shop, ...reading('Read, then forget.') },
    { cwd: shop, session: 'compact' },
    { cwd: shop, ...reading('Carry on.') },
  ],
});

const played: Record<string, Record<string, Played>> = {};
let imported: object;
let delivered: string[];
let usage: { key: string; input: number; cacheRead: number; output: number }[];
let sessions: { session: string; title: string }[];

beforeAll(async () => {
  for (const client of CLIENTS) {
    played[client.name] = {};
    for (const [name, turns] of Object.entries(scenarios(client.name))) {
      played[client.name][name] = await play(client, laptop.home, turns);
    }
  }
  await laptop.serve();
  imported = await laptop.json('import');
  await laptop.json('sync', '--to', laptop.path('out'));
  delivered = deliveredLines(laptop.path('out'));
  usage = await laptop.json('usage', '--by', 'session');
  sessions = await laptop.json('sessions', '--limit', '100');
});
afterAll(() => laptop.dispose());

test('finds the transcripts by itself, and rejects no line', () => {
  expect(imported).toMatchObject({ rejected: [], skipped: [], ignored: 0, pending: 0 });
});

describe.each(CLIENTS)('$name', (client) => {
  const rowsOf = (scenario: string) =>
    delivered.filter((line) => played[client.name][scenario].sessions.includes(JSON.parse(line).session));

  test('delivers every line as it was written', () => {
    const written = filesUnder(laptop.path(client.transcripts))
      .filter((file) => file.endsWith('.jsonl'))
      .flatMap((file) => readFileSync(file, 'utf8').trimEnd().split('\n'));
    const arrived = new Set(delivered.map(dataOf));
    expect(written.length).toBeGreaterThan(100);
    expect(written.filter((line) => !arrived.has(line)).map((line) => line.slice(0, 200))).toEqual([]);
  });

  test.each([
    ['tools', /The post: .*On gardens/],
    ['subAgent', /I am told: .*It says .*total = 42/],
    ['background', /I am told: .*It says .*total = 42/],
    ['compacted', /In short: .*total = 42/],
  ])('delivers what the model repeats in the scenario "%s"', (scenario, repeated) => {
    expect(rowsOf(scenario).some((line) => repeated.test(line))).toBe(true);
  });

  test('writes what its search found', () => {
    expect(readFileSync(`${shop}/${client.name}-found.txt`, 'utf8')).toContain('cart.js:1:const total = 42;');
  });

  test('keeps a resumed session whole, with each turn in its own directory', () => {
    const [first, second] = played[client.name].resumed.sessions;
    expect(second).toBe(first);
    const directoriesOf = (answer: RegExp) =>
      new Set(
        rowsOf('resumed')
          .filter((line) => answer.test(line))
          .map((line) => JSON.parse(line).cwd),
      );
    expect(directoriesOf(/It says [^"]*total = 42/)).toContain(shop);
    expect(directoriesOf(/It says [^"]*On gardens/)).toEqual(new Set([blog]));
  });

  test('lists a fork as a session of its own', () => {
    const ids = played[client.name].forked.sessions;
    expect(sessions.filter(({ session }) => ids.includes(session))).toHaveLength(2);
  });

  test.each(Object.entries(scenarios(client.name)))(
    'titles the scenario "%s" with its first prompt',
    (scenario, [first]) => {
      const [id] = played[client.name][scenario].sessions;
      expect(sessions.find(({ session }) => session === id)?.title).toBe((first as Script).prompt);
    },
  );

  // Claude Code writes no line for a compaction's reply.
  const counted = [
    'tools',
    'subAgent',
    'background',
    'resumed',
    'forked',
    ...(client.name === 'codex' ? ['compacted'] : []),
  ];
  test.each(counted)('counts the tokens that the model reported in the scenario "%s"', (scenario) => {
    const { sessions: ids, usage: reported } = played[client.name][scenario];
    // Codex gives a sub-agent a session of its own, which names its parent.
    const family = delivered
      .filter((line) => ids.some((id) => line.includes(id)))
      .map((line) => JSON.parse(line).session);
    const total = (kind: 'input' | 'cacheRead' | 'output') =>
      usage.filter(({ key }) => family.includes(key)).reduce((sum, line) => sum + line[kind], 0);
    expect({ input: total('input'), cacheRead: total('cacheRead'), output: total('output') }).toEqual(
      reported,
    );
  });
});
