import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import {
  mockServer,
  type Received,
  recording,
} from '../../libs/shared/src/platform/egress/mock-server.fixture';
import { Api, claudeSession, dataOf, deliveredLines, Embedded, jsonLines, type Tenant } from '../support';

let weir: Embedded;
let tenant: Tenant;
let mock: Awaited<ReturnType<typeof mockServer>>;
let answer: (reply: ServerResponse, request: Received) => unknown;
const received: Received[] = [];

const counting =
  (missed = 0) =>
  (reply: ServerResponse, { body }: Received) => {
    const rows = body.toString().split('\n').length - 1 - missed;
    reply.end(JSON.stringify({ rows, duplicates: 0, ignored: 0, redacted: 0 }));
  };
const portal = (reply: ServerResponse) => reply.end('<html>Welcome to the hotel</html>');

beforeAll(async () => {
  mock = await mockServer(recording(received, (reply, request) => answer(reply, request)));
  weir = await Embedded.start({ WEIR_EGRESS_ALLOW: '127.0.0.1/32' });
});
afterAll(() => Promise.all([weir?.stop(), mock.close()]));

beforeEach(async () => {
  tenant = await weir.tenant();
  answer = counting();
  received.length = 0;
});
afterEach(() => tenant.api.request('DELETE', '/v1/sinks/company'));

async function addSink(
  options = {},
  { origin = mock.origin, secret = 'an-ingest-token', api = tenant.api } = {},
) {
  await api.call('POST', '/v1/credentials', { name: 'token', kind: 'bearer', origin, secret });
  const sink = { name: 'company', target: `weir+${origin}`, credential: 'token', ...options };
  return (await api.request('POST', '/v1/sinks', sink)).body;
}
const exported = () => tenant.api.call('POST', '/v1/exports');

test('posts the rows of the coding agents alone, and its receipt is of those bytes', async () => {
  await addSink({ target: `weir+${mock.origin}/base/` });
  await tenant.api.postRows([{ source: 'claude-code' }, { source: 'codex' }, { source: 'journal' }]);
  await exported();
  const request = {
    method: 'POST',
    url: '/base/v1/rows',
    headers: { authorization: 'Bearer an-ingest-token' },
  };
  expect(received).toMatchObject([request, request]);
  const [probe, { body }] = received;
  expect(probe.body).toHaveLength(0);
  expect(body.toString().match(/(?<="source":")[^"]+/g)).toEqual(['claude-code', 'codex']);
  const contentHash = `sha256:${createHash('sha256').update(body).digest('hex')}`;
  expect(await tenant.api.call('GET', '/v1/receipts')).toMatchObject([
    { contentHash, byteCount: body.length, withheld: 1 },
  ]);
});

test("keeps two actors' rows of one session apart at the other Weir", async () => {
  const company = await weir.tenant();
  await company.api.call('POST', '/v1/erasures', { kind: 'session', target: 'gone' });
  const post = async (actor: string, row: object) => {
    const { token } = await tenant.api.call('POST', '/v1/tokens', { role: 'ingest', actor });
    await new Api(tenant.api.url, token).postRows([{ source: 'codex', id: 'one', data: actor, ...row }]);
  };
  await post('ada', {});
  await post('bo', {});
  await post('cy', { origins: ['gone'] });
  await addSink({}, { origin: weir.operator.url, secret: company.api.token });
  expect((await exported()).failed).toEqual([]);
  const { text } = await company.api.request('GET', '/v1/rows');
  expect(text.match(/(?<="data":")\w+/g)).toEqual(['ada', 'bo']);
});

test("has the other Weir judge a fork by its own actor's parent, though another used that id first", async () => {
  const company = await weir.tenant();
  await company.api.call('PUT', '/v1/policy/rules', {
    kind: 'directory',
    target: '/diary',
    class: 'local-only',
  });
  const post = async (actor: string, ...rows: object[]) => {
    const { token } = await tenant.api.call('POST', '/v1/tokens', { role: 'ingest', actor });
    await new Api(tenant.api.url, token).postRows(
      rows.map((row) => ({ source: 'codex', cwd: '/work', ...row })),
    );
  };
  const header = { type: 'session_meta', payload: { id: 'fork', forked_from_id: 'parent' } };
  await post('ada', { session: 'parent', data: 'SHIPS' });
  await post('bo', { session: 'parent', paths: ['/diary/tuesday.md'], data: 'STAYS' });
  await post('bo', { session: 'fork', data: header }, { session: 'fork', data: 'STAYS' });
  await addSink({}, { origin: weir.operator.url, secret: company.api.token });
  expect((await exported()).failed).toEqual([]);
  const { text } = await company.api.request('GET', '/v1/rows');
  expect(text.match(/SHIPS|STAYS/g)).toEqual(['SHIPS']);
});

test('names the origins of a fork whose first line it withholds', async () => {
  await addSink();
  await tenant.api.call('PUT', '/v1/policy/rules', {
    kind: 'directory',
    target: '/diary',
    class: 'local-only',
  });
  const header = (id: string, parent: string) => ({
    source: 'codex',
    session: id,
    cwd: '/diary',
    data: { type: 'session_meta', payload: { id, forked_from_id: parent } },
  });
  const turn = { source: 'codex', session: 'fork', cwd: '/work' };
  await tenant.api.postRows([header('parent', 'grandparent'), header('fork', 'parent'), turn]);
  await exported();
  expect(JSON.parse(received[1].body.toString())).toMatchObject({
    ...turn,
    origins: ['parent', 'grandparent'],
  });
});

test('carries the sources that it is told to', async () => {
  expect((await addSink({ sources: ['journal'] })).sources).toEqual(['journal']);
});

test.each([
  ['not-a-weir', portal],
  ['rows-unaccounted', counting(1)],
])('takes no 200 for a delivery when %s', async (code, wrongly) => {
  await addSink();
  answer = wrongly;
  await tenant.api.postRows([{ source: 'codex' }, { source: 'codex' }]);
  expect((await exported()).failed).toMatchObject([{ code }]);
  expect(await tenant.api.call('GET', '/v1/receipts')).toEqual([]);
  answer = counting();
  await exported();
  expect(await tenant.api.call('GET', '/v1/receipts')).toMatchObject([{ rows: 2 }]);
});

test('is named in an erasure by its address, and by no file, also once it is removed', async () => {
  await addSink();
  await tenant.api.postRows([{ source: 'codex', session: 'sent' }]);
  await exported();
  await tenant.api.call('DELETE', '/v1/sinks/company');
  const { copies } = await tenant.api.call('POST', '/v1/erasures', { kind: 'session', target: 'sent' });
  expect(copies).toMatchObject([{ kind: 'forward', location: `weir+${mock.origin}` }]);
});

describe('is not added', () => {
  it('without a credential', async () => {
    expect((await addSink({ credential: undefined })).code).toBe('credential-required');
  });

  it('with a query in its target', async () => {
    expect((await addSink({ target: `weir+${mock.origin}?token=1` })).code).toBe('invalid-target');
  });

  it('where no Weir answers', async () => {
    answer = portal;
    expect((await addSink()).code).toBe('not-a-weir');
  });

  it('with a token that may not ingest', async () => {
    const { token } = await (await weir.tenant()).api.call('POST', '/v1/tokens', { role: 'read' });
    expect(await addSink({}, { origin: weir.operator.url, secret: token })).toMatchObject({
      code: 'destination-denied',
      detail: expect.stringContaining('403 ("This needs the ingest role.'),
    });
  });
});

test('passes a transcript line of the greatest size', async () => {
  const session = claudeSession();
  const lineOf = (text: string) => session.user('/work', text);
  const room = 64 * 1024 * 1024 - JSON.stringify(lineOf('')).length;
  const file = weir.laptop.write('large.jsonl', jsonLines([lineOf('before'), lineOf(' '.repeat(room))]));
  await weir.laptop.json('import', file);
  await addSink({}, { origin: weir.operator.url, secret: tenant.api.token, api: weir.operator });
  expect((await weir.operator.call('POST', '/v1/exports')).failed).toEqual([]);

  await tenant.api.call('POST', '/v1/sinks', { name: 'archive', target: tenant.target('archive') });
  await exported();
  const arrived = jsonLines(deliveredLines(tenant.target('archive')).map(dataOf));
  // Not toBe, whose report of a difference would be enormous.
  expect(arrived === readFileSync(file, 'utf8')).toBe(true);
});
