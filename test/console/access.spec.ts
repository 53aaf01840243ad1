import { once } from 'node:events';
import { chmodSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { codeOfLink } from '@weir/shared/contracts/routes';
import {
  Api,
  claudeSession,
  Command,
  deliveredText,
  Embedded,
  eventually,
  jsonLines,
  Laptop,
} from '../support';
import { linkFrom, ownerOf } from './opening';

const page = createServer((_, reply) =>
  reply
    .writeHead(200, {
      'content-type': 'text/html',
      'content-security-policy': 'default-src *',
      'cache-control': 'max-age=60',
    })
    .end('<p>A page'),
);
let weir: Embedded;
let pageOrigin: string;

beforeAll(async () => {
  await once(page.listen(0, '127.0.0.1'), 'listening');
  pageOrigin = `http://127.0.0.1:${(page.address() as AddressInfo).port}`;
  weir = await Embedded.start({ WEIR_EGRESS_ALLOW: new URL(pageOrigin).host });
});
afterAll(() => (page.close(), weir?.stop()));

const as = (token: string) => new Api(weir.operator.url, token);
const codeFor = async (api: Api) => as((await api.call('POST', '/v1/sign-ins')).code);
const redeem = async (code: Api) => as((await code.call('POST', '/v1/sign-ins/redeem')).token);
const statusFor = async (api: Api) => (await api.request('GET', '/v1/me')).status;

describe('a sign-in', () => {
  it('has a code that opens nothing else, and that only one of many requests redeems', async () => {
    const code = await codeFor((await weir.tenant()).api);
    expect(await statusFor(code)).toBe(403);
    const replies = await Promise.all([1, 2, 3, 4].map(() => code.request('POST', '/v1/sign-ins/redeem')));
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 401, 401, 401]);
    expect(await statusFor(code)).toBe(401);
  });

  it("gives the asker's rights, and never the operator's", async () => {
    const { api, name } = await weir.tenant();
    const reader = await api.call('POST', '/v1/tokens', { role: 'read', actor: 'grace' });
    const meAfter = async (asker: Api) => (await redeem(await codeFor(asker))).call('GET', '/v1/me');
    expect(await meAfter(as(reader.token))).toMatchObject({ workspace: name, role: 'read', actor: 'grace' });
    expect(await meAfter(weir.operator)).toMatchObject({
      workspace: 'default',
      role: 'admin',
      embedded: true,
    });
    expect((await as(reader.token).request('POST', '/v1/sign-ins/redeem')).status).toBe(403);
    expect((await api.request('POST', '/v1/sign-ins/redeem')).status).toBe(400);
  });

  it('cannot outlive the token that asked for it, or renew itself', async () => {
    const { api } = await weir.tenant();
    const expiresAt = new Date(Date.now() + 3_600_000).toISOString();
    const parent = await api.call('POST', '/v1/tokens', { role: 'read', expiresAt });
    const unused = await as(parent.token).call('POST', '/v1/sign-ins');
    expect(Date.parse(unused.expiresAt)).toBeLessThanOrEqual(Date.now() + 120_000);
    const signedIn = await (await codeFor(as(parent.token))).call('POST', '/v1/sign-ins/redeem');
    expect(signedIn.expiresAt).toBe(expiresAt);
    expect((await as(signedIn.token).request('POST', '/v1/sign-ins')).status).toBe(403);
    const admin = await redeem(await codeFor(api));
    expect((await admin.request('POST', '/v1/tokens', { role: 'read' })).status).toBe(403);

    await api.call('DELETE', `/v1/tokens/${parent.id}`);
    expect([await statusFor(as(signedIn.token)), await statusFor(as(unused.code))]).toEqual([401, 401]);
  });

  it('is listed among the tokens, and ends without ending an ordinary one', async () => {
    const { api } = await weir.tenant();
    await codeFor(api);
    const signedIn = await redeem(await codeFor(api));
    expect((await api.call('GET', '/v1/tokens')).map(({ isSignIn }) => isSignIn)).toEqual([undefined, true]);
    expect(await api.call('DELETE', '/v1/sign-ins/current')).toEqual({ ended: false });
    expect(await signedIn.call('DELETE', '/v1/sign-ins/current')).toEqual({ ended: true });
    expect([await statusFor(api), await statusFor(signedIn)]).toEqual([200, 401]);
  });
});

describe("the console's origin", () => {
  it('serves the page and its assets with no token, under a policy that allows nothing inline', async () => {
    const { text, headers } = await as('').request('GET', '/');
    expect(headers.get('content-security-policy')).toMatch(
      /^default-src 'none';.*frame-ancestors 'none'.*script-src 'self';/,
    );
    expect(headers.get('content-security-policy')).not.toMatch(/unsafe|\*|data:|https?:/);
    expect(headers.get('referrer-policy')).toBe('no-referrer');
    const assets = [...text.matchAll(/"\.(\/assets\/[^"]+)"/g)].map(([, path]) =>
      as('').request('GET', path),
    );
    const types = (await Promise.all(assets)).map(
      (reply) => reply.headers.get('content-type')!.split(';')[0],
    );
    expect(types.sort()).toEqual(['image/svg+xml', 'text/css', 'text/javascript']);
    for (const path of ['/assets/gone.js', '/assets/..%2F..%2Fweir.js', '/assets/'])
      expect((await as('').request('GET', path)).body.code).toBe('route-not-found');
  });

  it('lets no other reply be cached or act as a page, not even one that the proxy relays', async () => {
    const { api } = await weir.tenant();
    await api.call('POST', '/v1/credentials', {
      name: 'site',
      kind: 'bearer',
      origin: pageOrigin,
      secret: 'a-long-secret',
    });
    const replies = await Promise.all([
      api.request('GET', '/v1/proxy/site/'),
      api.request('GET', '/v1/rows'),
      as('').request('GET', '/v1/status'),
    ]);
    expect(replies.map(({ status }) => status)).toEqual([200, 200, 401]);
    for (const { headers } of replies) {
      expect(Object.fromEntries(headers)).toMatchObject({
        'content-security-policy': expect.stringMatching(/^default-src 'none';.*; sandbox$/),
        'x-content-type-options': 'nosniff',
        'cache-control': 'no-store',
      });
    }
  });
});

describe('weir open', () => {
  it("hands the browser a link to the running server, and none of Weir's variables", async () => {
    const { laptop } = weir;
    const script = laptop.write('browser', '#!/bin/sh\necho "$1 ${WEIR_HOME:-nothing}" > "$HOME/opened"\n');
    chmodSync(script, 0o755);
    const result = await new Command({ ...laptop.env, BROWSER: script }, laptop.home).json('open');
    expect(result).toMatchObject({ url: weir.operator.url, opened: true });
    await eventually(() =>
      expect(readFileSync(laptop.path('opened'), 'utf8')).toBe(`${result.link} nothing\n`),
    );
    expect(result.link).not.toContain(weir.operator.token);
  });

  it('prints the link to WEIR_URL when the browser cannot be started', async () => {
    const tenant = await weir.tenant();
    const { stdout, status } = await new Command(
      { ...tenant.weir.env, BROWSER: 'no-such-browser' },
      weir.dir,
    ).run('open');
    expect(status).toBe(0);
    const signedIn = await redeem(as(codeOfLink(stdout.trim())!));
    expect(await signedIn.call('GET', '/v1/me')).toMatchObject({ workspace: tenant.name });
  });

  it("yields the home to weir serve, where a sign-in lasts as long as the operator's token", async () => {
    const laptop = new Laptop();
    const open = laptop.start('open');
    try {
      const owner = ownerOf(laptop, await linkFrom(open));
      const redeemed = async (code: Api) => (await code.call('POST', '/v1/sign-ins/redeem')).token;
      const ask = async () => new Api(owner.url, (await owner.call('POST', '/v1/sign-ins')).code);
      const tokens = [await redeemed(await ask()), (await ask()).token];
      const statusesAt = ({ url }: Api) => Promise.all(tokens.map((token) => statusFor(new Api(url, token))));

      const server = await laptop.serve();
      await eventually(() => expect(open.child.exitCode).toBe(0));
      expect(open.output.stderr).toContain('is taking over');
      expect(await statusesAt(server.api)).toEqual([200, 403]);

      await server.stop();
      laptop.write('.weir/operator.token', 'another-token-of-the-operator');
      expect(await statusesAt((await laptop.serve()).api)).toEqual([401, 401]);
    } finally {
      await open.stop();
      await laptop.dispose();
    }
  });

  it('serves a home without delivering, until a watcher takes over', async () => {
    const laptop = new Laptop();
    const running = [laptop.start('open')];
    try {
      const api = ownerOf(laptop, await linkFrom(running[0]));
      const target = laptop.path('archive');
      await api.call('POST', '/v1/sinks', { name: 'archive', target, flushSeconds: 1 });
      await api.postRows([{ data: 'first' }]);
      expect(await api.call('GET', '/v1/me')).toMatchObject({ deliversInBackground: false });
      expect(deliveredText(target)).toBe('');

      running.unshift(laptop.start('sync', '--watch', laptop.mkdir('transcripts')));
      await eventually(() => expect(running[0].output.stderr).toContain('Watching'));
      laptop.write('transcripts/a.jsonl', jsonLines([claudeSession().user('/work', 'second')]));
      await eventually(() => expect(deliveredText(target)).toMatch(/first[^]*second/));
      await eventually(() => expect(running[1].child.exitCode).toBe(0));
      expect((await running[0].stop()).status).toBe(0);
    } finally {
      for (const command of running) await command.stop();
      await laptop.dispose();
    }
  });
});
