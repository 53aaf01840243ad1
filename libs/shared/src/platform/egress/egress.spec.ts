import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import type { RequestListener } from 'node:http';
import { connect } from 'node:net';
import { Readable } from 'node:stream';
import { buffer, text } from 'node:stream/consumers';
import { selfSigned } from './certificate.fixture';
import { Egress, type OutboundRequest } from '.';
import { mockServer, type Received, recording } from './mock-server.fixture';

const PUBLIC = '93.184.216.34';
const MIB = 1024 * 1024;

const cleanUps: (() => Promise<unknown>)[] = [];
afterEach(() => Promise.all(cleanUps.splice(0).map((cleanUp) => cleanUp())));

/** Names resolve as the test says, and whatever is dialled, the socket goes to the mock on loopback. */
async function scene(listener?: RequestListener, { allow = 'mock.test:80', tls = undefined } = {}) {
  const received: Received[] = [];
  const server = await mockServer(listener ?? recording(received), tls);
  const resolve = jest.fn(async (_name: string) => [PUBLIC]);
  const dial = jest.fn((_addresses: string[], _port: number) => connect(server.port, '127.0.0.1'));
  const egress = new Egress(allow, { resolve, dial });
  cleanUps.push(() => egress.close(), server.close);
  const send = (request: Partial<OutboundRequest> = {}) =>
    egress.safeEgressFetch({ method: 'POST', url: 'http://mock.test/hidden?hidden', ...request });
  const read = async (request?: Partial<OutboundRequest>) => text((await send(request)).body);
  return { received, server, resolve, dial, egress, send, read };
}

const problem = (code: string, cause = /mock\.test/) => ({
  code,
  message: expect.stringMatching(new RegExp(`^(?!.*hidden).*${cause.source}`)),
});

describe('the guard', () => {
  it('dials the addresses that it checked, and checks again for a new connection', async () => {
    const { resolve, dial, read } = await scene((_, reply) => reply.setHeader('connection', 'close').end());
    resolve.mockResolvedValueOnce([PUBLIC, '10.0.0.1']).mockResolvedValueOnce(['169.254.169.254']);
    await read();
    await expect(read()).rejects.toMatchObject(problem('egress-refused', /link-local/));
    expect(resolve.mock.calls).toEqual([['mock.test'], ['mock.test']]);
    expect(dial.mock.calls).toEqual([[[PUBLIC, '10.0.0.1'], 80]]);
  });

  it.each([
    ['https://0x7f.1/hidden', 'egress-refused', /WEIR_EGRESS_ALLOW/],
    ['https://[::ffff:10.0.0.1]/hidden', 'egress-refused', /WEIR_EGRESS_ALLOW/],
    ['http://other.test/hidden', 'egress-refused', /Use HTTPS/],
    ['http://ada:hidden@mock.test/', 'credentials-in-url', /weir credential add/],
    ['file:///hidden', 'invalid-url', /valid URL/],
    ['hidden', 'invalid-url', /valid URL/],
  ])('refuses %s without dialling', async (url, code, cause) => {
    const { send, dial } = await scene();
    await expect(send({ url })).rejects.toMatchObject(problem(code, cause));
    expect(dial).not.toHaveBeenCalled();
  });

  it('follows no redirect', async () => {
    const received: Received[] = [];
    const { send } = await scene(
      recording(received, (reply) => reply.writeHead(307, { location: '/next' }).end()),
    );
    expect(await send()).toMatchObject({ status: 307, headers: { location: '/next' } });
    expect(received).toHaveLength(1);
  });

  it('trusts no unknown certificate, and sends nothing to its holder', async () => {
    const { send, received } = await scene(undefined, { tls: selfSigned() });
    await expect(send({ url: 'https://mock.test/hidden' })).rejects.toMatchObject(
      problem('egress-failed', /NODE_EXTRA_CA_CERTS/),
    );
    expect(received).toEqual([]);
  });
});

describe('a request', () => {
  it('sends buffers with their length and a stream as it comes, over one connection', async () => {
    const { read, received, dial } = await scene();
    const parts = [randomBytes(3 * MIB + 1), Buffer.alloc(0), randomBytes(7)];
    for (const body of [parts, Readable.from(parts), []]) {
      await read({ body, headers: { host: 'other.test' } });
      await new Promise(setImmediate);
    }
    expect(received.map(({ headers }) => headers['content-length'])).toEqual([
      `${3 * MIB + 8}`,
      undefined,
      '0',
    ]);
    expect(received.map(({ body }) => body.equals(Buffer.concat(parts)))).toEqual([true, true, false]);
    expect(received[0]).toMatchObject({ url: '/hidden?hidden', headers: { host: 'mock.test' } });
    expect(dial).toHaveBeenCalledTimes(1);
  });

  it.each([
    [200, 'thanks'],
    [204, ''],
  ])('arrives whole at a server that answers %d before reading it', async (status, answer) => {
    let arrived: Promise<Buffer>;
    const { read } = await scene((request, reply) => {
      arrived = buffer(request);
      reply.writeHead(status).end(answer);
    });
    expect(await read({ body: [Buffer.alloc(32 * MIB)] })).toBe(answer);
    expect((await arrived).length).toBe(32 * MIB);
  });

  it('is no success if the server says yes and hangs up in the middle of it', async () => {
    const { send } = await scene(({ socket }) =>
      socket.pause().end('HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: 0\r\n\r\n'),
    );
    await expect(send({ body: [Buffer.alloc(32 * MIB)] })).rejects.toMatchObject(problem('egress-failed'));
  });

  it('is stopped by beforeSend, which runs once the connection stands', async () => {
    const { send, read, dial, received } = await scene();
    const stop = new Error('stop');
    let dialled;
    const beforeSend = () => {
      dialled = dial.mock.calls.length;
      throw stop;
    };
    await expect(send({ beforeSend })).rejects.toBe(stop);
    await read({ method: 'PUT' });
    expect([dialled, received.map(({ method }) => method)]).toEqual([1, ['PUT']]);
  });

  it('ends with its signal while a name resolves, and is not sent afterwards', async () => {
    const { send, read, resolve, received } = await scene();
    const controller = new AbortController();
    let answer;
    resolve.mockImplementationOnce(() => {
      controller.abort(new Error('stop'));
      return new Promise((resolved) => (answer = resolved));
    });
    await expect(send({ signal: controller.signal })).rejects.toThrow('stop');
    await expect(send({ signal: controller.signal })).rejects.toThrow('stop');
    answer([PUBLIC]);
    await read({ method: 'PUT' });
    expect(received.map(({ method }) => method)).toEqual(['PUT']);
  });

  it('ends when the egress closes', async () => {
    const { send, egress } = await scene(() => void egress.close());
    await expect(send()).rejects.toMatchObject({ code: 'egress-closed' });
    await expect(send()).rejects.toMatchObject({ code: 'egress-closed' });
  });
});

describe('a reply', () => {
  const endless: RequestListener = (_, reply) => reply.write(Buffer.alloc(1024));

  it('comes whole through back-pressure', async () => {
    const bytes = randomBytes(8 * MIB);
    const { send } = await scene((_, reply) => reply.end(bytes));
    expect((await buffer((await send()).body)).equals(bytes)).toBe(true);
  });

  it.each([
    ['never begins', () => undefined, { timeoutMs: 50 }, 'egress-timeout'],
    ['never ends', endless, { timeoutMs: 50 }, 'egress-timeout'],
    ['falls silent', endless, { idleMs: 50 }, 'egress-timeout'],
    ['is too large', endless, { maxReplyBytes: 1023 }, 'reply-too-large'],
    ['is cut short', (_, reply) => reply.write('half', () => reply.destroy()), {}, 'egress-failed'],
    ['is not HTTP', ({ socket }) => socket.end('hidden\r\n'), {}, 'egress-failed'],
  ])('fails if it %s', async (_, listener, bounds, code) => {
    const { read } = await scene(listener as RequestListener);
    await expect(read(bounds)).rejects.toMatchObject(problem(code));
  });

  it('frees its connection when it is destroyed', async () => {
    let closed;
    const { send } = await scene((request, reply) => {
      closed = once(reply, 'close');
      endless(request, reply);
    });
    (await send()).body.destroy();
    await expect(closed).resolves.toEqual([]);
  });
});

test('a failure names the host and the cause, and neither path nor header', async () => {
  const { send, resolve, server } = await scene();
  await expect(send({ headers: { 'x-hidden': 'hidden\n' } })).rejects.toMatchObject(
    problem('invalid-outbound-request'),
  );
  resolve.mockRejectedValueOnce(Object.assign(new Error('hidden'), { code: 'ENOTFOUND' }));
  await expect(send()).rejects.toMatchObject(problem('egress-failed', /mock\.test:80 .* does not resolve/));
  await server.close();
  await expect(send()).rejects.toMatchObject(problem('egress-failed', /refused the connection/));
});
