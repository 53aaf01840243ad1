import { createHash, randomBytes } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import { join } from 'node:path';
import { Webhook } from 'standardwebhooks';
import { selfSigned } from '../../libs/shared/src/platform/egress/certificate.fixture';
import {
  mockServer,
  type Received,
  recording,
} from '../../libs/shared/src/platform/egress/mock-server.fixture';
import { Embedded, scratchDirectory, type Tenant } from '../support';

type Mock = Awaited<ReturnType<typeof mockServer>>;

let weir: Embedded;
let tenant: Tenant;
let receiver: Mock;
/** Not in the allow list, and named by the proxy variables. Nothing may ever reach it. */
let bystander: Mock;
let answer: (reply: ServerResponse, request: Received) => unknown;
const received: Received[] = [];
const strayed: Received[] = [];
const scratch = scratchDirectory();

beforeAll(async () => {
  const tls = selfSigned();
  writeFileSync(join(scratch, 'ca.pem'), tls.cert);
  receiver = await mockServer(
    recording(received, (reply, request) => answer(reply, request)),
    tls,
  );
  bystander = await mockServer(recording(strayed));
  weir = await Embedded.start({
    WEIR_EGRESS_ALLOW: `127.0.0.1:${receiver.port}`,
    NODE_EXTRA_CA_CERTS: join(scratch, 'ca.pem'),
    HTTPS_PROXY: bystander.origin,
    https_proxy: bystander.origin,
  });
});

afterAll(async () => {
  await Promise.all([weir?.stop(), receiver.close(), bystander.close()]);
  rmSync(scratch, { recursive: true });
});

beforeEach(async () => {
  tenant = await weir.tenant();
  answer = (reply) => reply.end();
  received.length = 0;
});

afterEach(async () => {
  await tenant.api.request('DELETE', '/v1/sinks/hook');
  expect(strayed).toEqual([]);
});

const addSink = (options = {}) =>
  tenant.api.request('POST', '/v1/sinks', {
    name: 'hook',
    target: `${receiver.origin}/in/hidden?key=hidden`,
    ...options,
  });
const addCredential = (kind: string, secret: string, origin = receiver.origin) =>
  tenant.api.call('POST', '/v1/credentials', { name: 'key', kind, origin, secret });
const posts = () => received.filter(({ method }) => method === 'POST');
const exported = () => tenant.api.call('POST', '/v1/exports');

async function deliver(options = {}) {
  expect((await addSink(options)).status).toBe(200);
  await tenant.api.postRows([{ data: { text: 'première' } }, { data: { text: 'second' } }]);
  return exported();
}

describe('a delivery', () => {
  it('is JSON Lines, named by its export id and its digest', async () => {
    await deliver();
    const [receipt] = await tenant.api.call('GET', '/v1/receipts');
    expect(posts()).toHaveLength(1);
    const [{ url, headers, body }] = posts();
    expect(url).toBe('/in/hidden?key=hidden');
    expect(headers).toMatchObject({
      'content-type': 'application/x-ndjson',
      'content-length': String(receipt.byteCount),
      'content-digest': `sha-256=:${createHash('sha256').update(body).digest('base64')}:`,
      'idempotency-key': receipt.exportId,
    });
    expect(body.toString()).toMatch(/^\{.*première.*\}\n\{.*second.*\}\n$/);
  });

  it.each([
    ['bearer', { authorization: 'Bearer a-secret-of-some-length' }],
    ['header', { 'x-api-key': 'a-secret-of-some-length' }],
  ])('carries a %s credential, as the probe does', async (kind, headers) => {
    await addCredential(kind, 'a-secret-of-some-length');
    await deliver({ credential: 'key' });
    expect(received).toMatchObject([
      { method: 'HEAD', headers },
      { method: 'POST', headers },
    ]);
  });

  it('has a signature that the Standard Webhooks library accepts, for its body alone', async () => {
    const secret = `whsec_${randomBytes(32).toString('base64')}`;
    await addCredential('hmac', secret);
    await deliver({ credential: 'key' });
    const [{ headers, body }] = posts();
    const verify = (bytes: Buffer) =>
      new Webhook(secret).verify(bytes, headers as Record<string, string>, { jsonParse: false });
    expect(() => verify(body)).not.toThrow();
    expect(() => verify(body.subarray(1))).toThrow('No matching signature');
    expect(headers['webhook-id']).toBe(headers['idempotency-key']);
  });

  it('follows no redirect, and is repeated under the same key', async () => {
    answer = (reply, { method }) =>
      reply.writeHead(method === 'POST' ? 307 : 200, { location: '/elsewhere' }).end();
    const { failed } = await deliver();
    expect(failed).toEqual([
      { sink: 'hook', code: 'destination-moved', reason: expect.not.stringContaining('hidden') },
    ]);
    answer = (reply) => reply.end();
    expect((await exported()).failed).toEqual([]);
    expect(posts().length).toBeGreaterThan(1);
    expect(new Set(posts().map(({ url, headers }) => url + headers['idempotency-key'])).size).toBe(1);
  });
});

describe('adding the sink', () => {
  it.each([200, 400, 404, 405, 501])(
    'posts nothing to a receiver that answers HEAD with %d',
    async (status) => {
      answer = (reply) => reply.writeHead(status).end();
      expect((await addSink()).status).toBe(200);
      expect(received.map(({ method }) => method)).toEqual(['HEAD']);
    },
  );

  it('works behind a gateway that forbids every method but POST', async () => {
    answer = (reply, { method }) => reply.writeHead(method === 'POST' ? 400 : 403).end();
    expect((await addSink()).status).toBe(200);
    expect(posts().map(({ body, headers }) => [body.length, headers['idempotency-key']])).toEqual([
      [0, undefined],
    ]);
  });

  it.each([
    [401, 'destination-denied'],
    [403, 'destination-denied'],
    [301, 'destination-moved'],
    [503, 'destination-unavailable'],
  ])('fails if the receiver answers %d', async (status, code) => {
    answer = (reply) => reply.writeHead(status, { location: bystander.origin }).end();
    expect((await addSink()).body).toMatchObject({
      code,
      detail: expect.stringContaining(`answered ${status}`),
    });
    expect(await tenant.api.call('GET', '/v1/sinks')).toEqual([]);
  });

  it('refuses a private address, and names the setting that permits it', async () => {
    const { status, stderr } = await tenant.weir.run(
      'sink',
      'add',
      'hook',
      `${bystander.origin}/hidden`,
      '--yes',
    );
    expect(status).toBe(1);
    expect(stderr).toContain(`add 127.0.0.1:${bystander.port} to WEIR_EGRESS_ALLOW`);
    expect(stderr).not.toContain('hidden');
  });

  it('refuses a password in the URL, and points to the vault', async () => {
    const { body, text } = await addSink({ target: receiver.origin.replace('//', '//ada:hidden@') });
    expect(body).toMatchObject({
      code: 'credentials-in-url',
      detail: expect.stringContaining('weir credential add'),
    });
    expect(text).not.toContain('hidden');
  });

  it('refuses a credential for another origin', async () => {
    await addCredential('bearer', 'a-secret-of-some-length', bystander.origin);
    expect((await addSink({ credential: 'key' })).body.code).toBe('wrong-credential-origin');
    expect(received).toEqual([]);
  });

  it('refuses an S3 credential', async () => {
    await addCredential('s3', 'AKIDEXAMPLE:a-secret-of-some-length');
    expect((await addSink({ credential: 'key' })).body.code).toBe('wrong-credential-kind');
  });
});
