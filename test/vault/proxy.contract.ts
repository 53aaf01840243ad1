import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { brotliCompressSync, createGzip, deflateSync, gzipSync } from 'node:zlib';
import Anthropic from '@anthropic-ai/sdk';
import OpenAI from 'openai';
import { hold } from '../../libs/shared/src/platform/row-log/log.fixture';
import { eventually } from '../support';
import { holdsCanary, rawRequest, SECRET, useDesk, type VaultMode } from './vault.fixture';

const EVENTS = { 'content-type': 'text/event-stream' };

export function describeProxy(mode: VaultMode) {
  describe('the proxy', () => {
    const desk = useDesk(mode);
    const bearer = () => ({ authorization: `Bearer ${desk.api.token}` });
    const raw = (rest: string, headers = {}, method?: string) =>
      rawRequest(desk.api.url, `/v1/proxy/model${rest}`, { ...bearer(), ...headers }, method);
    const open = (method = 'GET') =>
      request(`${desk.api.url}/v1/proxy/model/`, { method, headers: bearer() });
    const grantedToken = async () =>
      (await desk.api.call('POST', '/v1/tokens', { role: 'proxy', credentials: ['model'] })).token;

    it("streams to OpenAI's client, each event before the next is written", async () => {
      await desk.add();
      const firstSeen = hold();
      const chunk = (content) =>
        `data: ${JSON.stringify({ choices: [{ index: 0, delta: { content } }] })}\n\n`;
      desk.origin.answer = async (_, response) => {
        response.writeHead(200, EVENTS).write(chunk('Hel'));
        await firstSeen.wait();
        response.end(`${chunk('lo')}data: [DONE]\n\n`);
      };
      const apiKey = await grantedToken();
      const client = new OpenAI({ apiKey, baseURL: `${desk.api.url}/v1/proxy/model/v1`, maxRetries: 0 });
      let text = '';
      for await (const part of await client.chat.completions.create({
        model: 'm',
        messages: [],
        stream: true,
      })) {
        text += part.choices[0].delta.content;
        firstSeen.release();
      }
      const { url, headers, body } = desk.origin.last;
      expect([text, url, headers.authorization]).toEqual([
        'Hello',
        '/v1/chat/completions',
        `Bearer ${SECRET}`,
      ]);
      expect(JSON.parse(String(body))).toMatchObject({ model: 'm' });
      expect(JSON.stringify(headers)).not.toContain(apiKey);
    });

    it("streams to Anthropic's client, also when the origin compresses", async () => {
      await desk.add({ kind: 'header' });
      const firstSeen = hold();
      const event = (type, more = {}) =>
        `event: ${type}\ndata: ${JSON.stringify({ type, index: 0, ...more })}\n\n`;
      const delta = (text) => event('content_block_delta', { delta: { type: 'text_delta', text } });
      desk.origin.answer = async (_, response) => {
        const gzip = createGzip();
        gzip.pipe(response.writeHead(200, { ...EVENTS, 'content-encoding': 'gzip' }));
        gzip.write(event('message_start', { message: { role: 'assistant', content: [], usage: {} } }));
        gzip.write(
          event('content_block_start', { content_block: { type: 'text', text: '' } }) + delta('Hel'),
        );
        gzip.flush();
        await firstSeen.wait();
        gzip.end(delta('lo') + event('content_block_stop') + event('message_stop'));
      };
      const apiKey = await grantedToken();
      const baseURL = `${desk.api.url}/v1/proxy/model`;
      const client = new Anthropic({ apiKey, authToken: null, baseURL, maxRetries: 0 });
      const stream = client.messages.stream({ model: 'm', max_tokens: 9, messages: [] });
      expect(await stream.on('text', firstSeen.release).finalText()).toBe('Hello');
      const { url, headers } = desk.origin.last;
      expect([url, headers['x-api-key'], 'anthropic-version' in headers]).toEqual([
        '/v1/messages',
        SECRET,
        true,
      ]);
      expect(JSON.stringify(headers)).not.toContain(apiKey);
    });

    it('passes on no token, cookie, range or header of one hop', async () => {
      await desk.add({ kind: 'header', header: 'X-Key' });
      desk.origin.answer = (_, response) =>
        response.writeHead(201, { 'set-cookie': 'a=b', 'x-kept': '1' }).end();
      const { token } = desk.api;
      const reply = await raw('/', {
        ...{
          authorization: 'Bearer other',
          'api-key': token,
          'x-copy': token,
          'x-key': 'mine',
          'x-kept': '1',
        },
        ...{
          cookie: 'a=b',
          range: 'bytes=0-3',
          connection: 'x-hop',
          'x-hop': '1',
          'proxy-authorization': 'x',
        },
      });
      const { host, connection, 'user-agent': agent, 'x-hop': hop, ...passed } = desk.origin.last.headers;
      expect(passed).toEqual({ 'x-key': SECRET, 'x-kept': '1', 'accept-encoding': 'identity' });
      expect([`http://${host}`, hop]).toEqual([desk.origin.url, undefined]);
      expect([reply.status, reply.headers['x-kept'], reply.headers['set-cookie']]).toEqual([
        201,
        '1',
        undefined,
      ]);
      expect([(await raw(`/?key=${token}`)).status, (await raw('/', {}, 'TRACE')).status]).toEqual([
        400, 405,
      ]);
    });

    it('keeps any path on the origin', async () => {
      await desk.add();
      const long = `/${'a'.repeat(2000)}`;
      const paths = {
        '': '/',
        '?a=1': '/?a=1',
        '/a%2Fb?c=%20&c=2': '/a%2Fb?c=%20&c=2',
        '//127.0.0.1:1/a': '//127.0.0.1:1/a',
        '/\\127.0.0.1:1/a': '//127.0.0.1:1/a',
        '/@127.0.0.1:1': '/@127.0.0.1:1',
        '/../../../a': '/a',
        [long]: long,
      };
      for (const rest of Object.keys(paths)) await raw(rest);
      expect(desk.origin.seen.map(({ url }) => url)).toEqual(Object.values(paths));
    });

    it('follows no redirect, and does not let the client follow it', async () => {
      await desk.add();
      const location = `${desk.origin.url}/elsewhere`;
      desk.origin.answer = (_, response) => response.writeHead(307, { location }).end();
      const { status, headers } = await desk.use();
      expect([status, headers.get('weir-location'), desk.origin.seen.length]).toEqual([307, location, 1]);
    });

    it('lends no signing key', async () => {
      await desk.add({ kind: 'hmac' });
      expect((await desk.use()).body.code).toBe('wrong-credential-kind');
    });

    it.each<[string, (text: string) => Buffer]>([
      ['identity', Buffer.from],
      ['gzip', gzipSync],
      ['deflate', deflateSync],
      ['br', brotliCompressSync],
      ['gzip, br', (text) => brotliCompressSync(gzipSync(text))],
    ])('masks an echo in headers and in a trickling %s body', async (encoding, encode) => {
      await desk.add();
      desk.origin.answer = async ({ headers: { authorization } }, response) => {
        const bytes = Buffer.from(authorization);
        const echo = [
          authorization,
          encodeURIComponent(authorization),
          bytes.toString('hex'),
          btoa(authorization),
        ];
        const body = encode(JSON.stringify(echo));
        response.writeHead(401, {
          'content-encoding': encoding,
          'content-length': body.length,
          'x-echo': echo,
        });
        for (let at = 0; at < body.length; at += 11, await sleep(1))
          response.write(body.subarray(at, at + 11));
        response.end();
      };
      const { status, headers, text } = await raw('/');
      expect([status, holdsCanary(text), holdsCanary(headers['x-echo'])]).toEqual([401, false, false]);
      expect(JSON.parse(text)[0]).toMatch(/^Bearer \*+$/);
    });

    it('withholds a reply that it cannot read, and does not pass off a broken one as whole', async () => {
      await desk.add();
      const answerIn = (encoding: string) => {
        desk.origin.answer = (_, response) =>
          response.writeHead(200, { 'content-encoding': encoding }).end(SECRET);
        return desk.use();
      };
      expect((await answerIn('zstd')).body.code).toBe('unreadable-reply');
      await expect(answerIn('gzip')).rejects.toThrow();
      desk.origin.answer = (_, response) => response.write(SECRET.slice(0, -1), () => response.destroy());
      await expect(desk.use().then(({ status }) => expect(status).toBe(200))).rejects.toThrow();
    });

    it('says why an origin cannot be reached, also to a client that is still sending', async () => {
      await desk.add();
      desk.origin.close();
      const reply = await desk.api.request('POST', '/v1/proxy/model/', randomBytes(4 << 20));
      expect([reply.status, reply.body.code]).toEqual([502, 'egress-failed']);
    });

    it('streams a request, and serves others while it lasts', async () => {
      await desk.add();
      let received = '';
      desk.origin.stream = (incoming, response) =>
        incoming.on('data', (chunk) => (received += chunk)).on('end', () => response.end());
      const slow = open('POST');
      slow.write('first');
      await eventually(() => expect(received).toBe('first'));
      expect((await desk.use()).status).toBe(200);
      (await once(slow.end(' last'), 'response'))[0].resume();
      expect(received).toBe('first last');
    });

    it.each(['before', 'during'])(
      'hangs up on the origin when the client does, %s the reply',
      async (when) => {
        await desk.add();
        let isClosed = false;
        desk.origin.answer = (_, response) => {
          response.once('close', () => (isClosed = true));
          if (when === 'during') response.writeHead(200, EVENTS).flushHeaders();
        };
        const leaving = open().on('error', () => undefined);
        leaving.end();
        await (when === 'during'
          ? once(leaving, 'response')
          : eventually(() => expect(desk.origin.last).toBeDefined()));
        leaving.destroy();
        await eventually(() => expect(isClosed).toBe(true));
      },
    );
  });
}
