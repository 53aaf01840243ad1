import { isUtf8 } from 'node:buffer';
import type { IncomingMessage } from 'node:http';
import type { Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { hasTooManyContainers, TOO_MANY_CONTAINERS } from '../../contracts/json-bulk';
import { codeOf, messageOf, Problem } from '../../contracts/problems';

const MIB = 1024 * 1024;
export const MAX_REQUEST_BYTES = 128 * MIB;
export const MAX_JSON_BYTES = 8 * MIB;
const BYTE_ORDER_MARK = Buffer.from('\uFEFF');

const watchers = new WeakMap<IncomingMessage, (bytesRead: number) => void>();

/** Tells `watcher` how far the body has been read, whoever reads it. */
export function watchBody(request: IncomingMessage, watcher: (bytesRead: number) => void): void {
  watchers.set(request, watcher);
}

/** A request's bytes, decompressed, refused as soon as they pass the limit. */
export async function* requestBody(
  request: IncomingMessage,
  maxBytes = MAX_REQUEST_BYTES,
): AsyncGenerator<Buffer> {
  const tooLarge = (): Problem =>
    new Problem(
      413,
      'request-too-large',
      `The request is over the limit of ${maxBytes / MIB} MiB. Send it in parts.`,
    );
  if (Number(request.headers['content-length']) > maxBytes) throw tooLarge();

  const body = decoded(request);
  let bytes = 0;
  try {
    // The request must stay open for the refusal to reach its sender.
    for await (const chunk of body.iterator({ destroyOnReturn: body !== request }) as AsyncIterable<Buffer>) {
      bytes += chunk.length;
      watchers.get(request)?.(bytes);
      if (bytes > maxBytes) throw tooLarge();
      yield chunk;
    }
  } catch (error) {
    if (error instanceof Problem) throw error;
    const fault = codeOf(error)?.startsWith('Z_') ? 'is not valid gzip' : 'was cut short';
    throw new Problem(400, 'invalid-body', `The body ${fault}: ${messageOf(error)}.`);
  } finally {
    request.unpipe().resume();
  }
}

function decoded(request: IncomingMessage): Readable {
  const encoding = request.headers['content-encoding']?.toLowerCase() ?? 'identity';
  if (encoding === 'identity') return request;
  if (encoding !== 'gzip')
    throw new Problem(415, 'unsupported-encoding', 'Send the body plain, or with gzip.');
  const gunzip = createGunzip({ chunkSize: 256 * 1024 });
  request.on('error', (error) => gunzip.destroy(error));
  return request.pipe(gunzip);
}

export async function readJsonBytes(source: AsyncIterable<Buffer>): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of source) chunks.push(chunk);
  const body = Buffer.concat(chunks);
  return body.subarray(BYTE_ORDER_MARK.equals(body.subarray(0, 3)) ? 3 : 0);
}

/** No body at all counts as an empty object. */
export function parseJson(body: Buffer): unknown {
  if (!isUtf8(body)) throw new Problem(400, 'invalid-body', 'The body is not UTF-8 text.');
  if (hasTooManyContainers(body))
    throw new Problem(413, 'request-too-large', `The request ${TOO_MANY_CONTAINERS}. Send it in parts.`);
  const text = body.toString();
  try {
    return text.trim() === '' ? {} : JSON.parse(text);
  } catch {
    // Not the parser's own message, which quotes the body.
    const hint = /[:,[] ?(NaN|-?Infinity)/.test(text)
      ? ' JSON has no NaN or Infinity: write null or a string.'
      : '';
    throw new Problem(400, 'invalid-body', `The body is not valid JSON.${hint}`);
  }
}

export function parseJsonObject(body: Buffer): object {
  const value = parseJson(body);
  if (typeof value === 'object' && value !== null && !Array.isArray(value)) return value;
  throw new Problem(400, 'invalid-body', 'The body is not a JSON object.');
}
