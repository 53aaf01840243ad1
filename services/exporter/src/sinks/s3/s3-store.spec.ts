import { Readable } from 'node:stream';
import { s3Kind } from './s3-kind';
import { S3Store } from './s3-store';

/** A store that always gives this reply, and a permit that lasts for so many requests. */
function attempt(status: number, headers = {}, permitted = Infinity) {
  const sent: unknown[] = [];
  const send = async (request) => {
    request.beforeSend();
    sent.push(request);
    return { status, headers, body: Readable.from([]) };
  };
  const check = () => {
    if (sent.length >= permitted) throw new Error('the permit has ended');
  };
  const place = { endpoint: 'https://store.example', region: 'us-east-1' };
  const store = new S3Store({ bucket: 'logs', prefix: [] }, place, { send });
  const permit = { signal: new AbortController().signal, check };
  return { sent, created: store.create('rows/x', [Buffer.from('row')], permit) };
}

it.each([
  ['a passing fault a few times', 500, {}, 4, { code: 'destination-unavailable' }],
  ['a refusal once', 403, {}, 1, { code: 'destination-denied' }],
  ['once where the store asks for a pause', 503, { 'retry-after': '7' }, 1, { afterMs: 7000 }],
])('tries %s', async (_, status, headers, requests, failure) => {
  const { sent, created } = attempt(status, headers);

  await expect(created).rejects.toMatchObject(failure);
  expect(sent).toHaveLength(requests);
});

it.each([0, 1])('sends nothing once its permit has ended (after %i requests)', async (permitted) => {
  const { sent, created } = attempt(500, {}, permitted);

  await expect(created).rejects.toThrow('the permit has ended');
  expect(sent).toHaveLength(permitted);
});

/** A store that answers each request with a status and a body. */
function storeAnswering(answer, holdsTable = false) {
  const send = async (request) => {
    const [status, body = ''] = answer(request);
    return { status, headers: {}, body: Readable.from([Buffer.from(body)]) };
  };
  const place = { endpoint: 'https://store.example', region: 'us-east-1' };
  return new S3Store({ bucket: 'logs', prefix: [] }, place, { send }, holdsTable);
}

const PERMIT = { signal: new AbortController().signal, check() {} };
const errorOf = (code, message = '') =>
  `<?xml version="1.0"?>\n<Error><Code>${code}</Code><Message>${message}</Message></Error>`;

it.each([
  ['create', (store) => store.create('x', [Buffer.from('row')], PERMIT), ''],
  ['remove', (store) => store.remove('x'), ''],
  ['list', (store) => store.list('x'), '<ListBucketResult></ListBucketResult>'],
])('tries to %s again after a 200 whose body is an error', async (_, act, good) => {
  const bodies = [errorOf('InternalError'), good];
  await act(storeAnswering(() => [200, bodies.shift()]));
  expect(bodies).toEqual([]);
});

it.each([
  ['AccessDenied', 'not authorized to perform: kms:Decrypt on the key', /needs kms:Decrypt on/],
  ['InvalidObjectState', '', /archive class/],
])('does not blame the rights to the bucket for this %s', async (code, message, why) => {
  await expect(storeAnswering(() => [403, errorOf(code, message)]).read('x')).rejects.toThrow(why);
});

it('refuses a bucket that takes only conditional writes for a table, and for nothing else', async () => {
  const probe = (holdsTable) => {
    let object;
    return storeAnswering(({ method, headers, body }) => {
      if (method === 'DELETE') return [204];
      if (method === 'GET') return object ? [200, object] : [404, errorOf('NoSuchKey')];
      if (!headers['if-none-match']) return [403, errorOf('AccessDenied')];
      if (object) return [412];
      object = Buffer.concat(body);
      return [200];
    }, holdsTable).probe();
  };
  await expect(probe(false)).resolves.toBeUndefined();
  await expect(probe(true)).rejects.toThrow('lets no object be replaced');
});

it.each(['s3://logs/a#b', 's3://logs/a?b'])(
  'refuses a table at %s, which readers would cut short',
  (target) => {
    const setUp = (format) =>
      s3Kind.setUp({ target, format }, {}, { kind: 's3', origin: 'https://store.example' });
    expect(setUp('parquet').target).toBe(target);
    expect(() => setUp('iceberg')).toThrow('Choose a prefix without them');
  },
);
