import { dumpDatabase, dumpTopics } from '../promises/cluster-probes';
import {
  type Api,
  claudeSession,
  Cluster,
  codexSession,
  deliveredRows,
  deliveredText,
  jsonLines,
  Laptop,
  type Tenant,
} from '../support';

// Each line's text says who must stop it: HOME_ the laptop, HELD_ the server's gate, DROP_ its capture, OPEN_ nobody.
const marksIn = (text: string) => [...new Set(text.match(/(HOME|HELD|DROP|OPEN)_\w+/g))].sort();

let cluster: Cluster;
let company: Tenant;
let laptop: Laptop;
let own: Api;
let written: string[];

const marks = (...kinds: string[]) => written.filter((mark) => kinds.includes(mark.slice(0, 4)));
const rule = (api: Api, target: string, privacyClass = 'local-only', kind = 'directory') =>
  api.call('PUT', '/v1/policy/rules', { kind, target, class: privacyClass });
const storedRows = async () => (await company.api.request('GET', '/v1/rows?includeLocalOnly=true')).text;

async function forwardAs(name: string) {
  await own.call('POST', '/v1/sinks', {
    name,
    target: `weir+${cluster.operator.url}`,
    credential: 'company',
  });
  expect((await own.call('POST', '/v1/exports', { sink: name })).failed).toEqual([]);
  const receipts = await own.call('GET', `/v1/receipts?sink=${name}`);
  return receipts.reduce((sum, { rows }) => sum + rows, 0);
}

/** Only the laptop knows that `diary` is private, and only the server that `payroll` and `legal` are. */
function transcripts(home: string) {
  const [shop, diary, payroll, legal] = ['shop', 'HOME_diary', 'work/payroll', 'legal'].map(
    (name) => `${home}/${name}`,
  );
  const [open, secret, paid, sued, mixed, next] = Array.from({ length: 6 }, () => claudeSession());
  const [openLeaf, secretLeaf] = [open.user(shop, 'OPEN_prompt'), secret.user(diary, 'HOME_prompt')];
  const [paidLeaf, suedLeaf] = [paid.user(payroll, 'HELD_prompt'), sued.user(legal, 'DROP_prompt')];
  const use = (mark: string, name: string, input: object) => {
    const tools = claudeSession();
    return [
      tools.call(shop, `${mark}_call`, name, input),
      tools.result(shop, `${mark}_call`, `${mark}_result`),
      tools.user(shop, `${mark}_after`),
    ];
  };
  const claude = {
    open: [open.title('OPEN_title'), openLeaf],
    secret: [secret.title('HOME_title'), secretLeaf],
    paid: [paid.title('HELD_title'), paidLeaf],
    sued: [sued.title('DROP_title'), suedLeaf],
    mixed: [
      mixed.title('HELD_wandering_title'),
      mixed.user(shop, 'OPEN_before'),
      mixed.user(payroll, 'HELD_after'),
    ],
    openRead: use('OPEN_read', 'Read', { file_path: `${shop}/cart.ts` }),
    secretRead: use('HOME_read', 'Read', { file_path: `${diary}/monday.md` }),
    paidRead: use('HELD_read', 'Read', { file_path: `${payroll}/march.csv` }),
    paidShell: use('HELD_shell', 'Bash', { command: 'cat ~/work/payroll/march.csv' }),
    paidSearch: use('HELD_search', 'Bash', { command: 'grep -rh total ~/work' }),
    next: [
      next.summary('OPEN_summary', openLeaf.uuid),
      next.summary('HOME_summary', secretLeaf.uuid),
      next.summary('HELD_summary', paidLeaf.uuid),
      next.summary('DROP_summary', suedLeaf.uuid),
      next.user(shop, 'OPEN_next'),
    ],
  };
  const codex = (id: string, text: string, origin?: string) => {
    const session = codexSession(id);
    return [session.meta(shop, { forked_from_id: origin }), session.turn(shop), session.user(text)];
  };
  const files = {
    ...claude,
    parent: codex('parent', 'HELD_parent'),
    fork: codex('fork', 'HELD_fork', 'parent'),
    grandchild: codex('grandchild', 'HELD_fork_of_fork', 'fork'),
    other: codex('other', 'OPEN_fork', 'another'),
    personal: codex('HOME_session', 'HOME_codex'),
  };
  return { files, diary, payroll, legal };
}

beforeAll(async () => {
  cluster = await Cluster.start();
  laptop = new Laptop({ WEIR_EGRESS_ALLOW: new URL(cluster.operator.url).host });
  own = (await laptop.serve()).api;
  company = await cluster.tenant();

  const { files, diary, payroll, legal } = transcripts(laptop.home);
  for (const [name, lines] of Object.entries(files))
    laptop.write(`transcripts/${name}.jsonl`, jsonLines(lines));
  written = marksIn(JSON.stringify(files));
  laptop.write(`${diary.slice(laptop.home.length)}/.hypignore`, 'local-only\n');
  await rule(own, 'HOME_session', 'local-only', 'session');
  await rule(company.api, payroll);
  await rule(company.api, legal, 'ignore');
  await rule(company.api, 'parent', 'local-only', 'session');

  const { token } = await company.api.call('POST', '/v1/tokens', { role: 'ingest', actor: 'ada' });
  await own.call('POST', '/v1/credentials', {
    name: 'company',
    kind: 'bearer',
    origin: cluster.operator.url,
    secret: token,
  });
  await laptop.json('import', laptop.path('transcripts'));
  await forwardAs('company');
  await company.api.call('POST', '/v1/sinks', { name: 'archive', target: company.target('archive') });
  expect((await company.api.call('POST', '/v1/exports')).failed).toEqual([]);
});

afterAll(() => Promise.all([laptop?.dispose(), cluster?.stop()]));

test("the laptop's local-only rows are nowhere on the server", async () => {
  expect(marksIn((await own.request('GET', '/v1/rows?includeLocalOnly=true')).text)).toEqual(written);
  expect(marksIn(await storedRows())).toEqual(marks('HELD', 'OPEN'));

  // Rows and questions are sealed there, but a rule's path is not, which shows that the search works.
  const kept = Buffer.concat([...(await dumpDatabase(cluster)), ...(await dumpTopics(cluster))]).toString();
  expect(kept).toContain(transcripts(laptop.home).payroll);
  expect(kept).not.toContain(laptop.path('shop'));
  expect(kept).not.toContain('HOME_');
});

test("the server's own rules hold for its sinks: directories, touched paths, titles, summaries and forks", () => {
  expect(marksIn(deliveredText(company.target('archive')))).toEqual(marks('OPEN'));
});

test('a row keeps its id and content, and takes the actor of the token', async () => {
  const { text } = await own.request('GET', '/v1/rows');
  const sent = text
    .trim()
    .split('\n')
    .map((line) => ({ ...JSON.parse(line), actor: 'ada' }));
  const arrived = deliveredRows(company.target('archive'));
  expect(arrived.length).toBeGreaterThanOrEqual(marks('OPEN').length);
  expect(sent).toEqual(expect.arrayContaining(arrived));
});

test('a resend adds no row', async () => {
  const before = await storedRows();
  const dropped = marks('DROP').length;
  expect(await forwardAs('again')).toBe(before.trim().split('\n').length + dropped);
  expect(await storedRows()).toBe(before);
});
