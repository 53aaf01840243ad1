import { Transform } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import type { OutboundReply, OutboundRequest } from '@weir/shared/platform/egress';
import { messageOf, Problem } from '@weir/shared/contracts/problems';
import { endToEnd } from '../credentials/headers';
import type { Scrubber } from './scrubber';

const DECODERS = new Map<string, () => Transform>([
  ['gzip', createUnzip],
  ['x-gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
]);
const MAX_ENCODINGS = 2;
const DEFAULT_MAX_DECODED_BYTES = 64 * 1024 * 1024;
/** These describe the bytes as they were before decoding. */
const OF_ENCODED_BYTES = ['content-encoding', 'content-length', 'content-digest', 'content-md5'];

/** The reply without the secret. A compressed body comes out plain, and one that cannot be read is refused. */
export function scrubReply(
  reply: OutboundReply,
  scrubber: Scrubber,
  { method, maxReplyBytes = DEFAULT_MAX_DECODED_BYTES }: Pick<OutboundRequest, 'method' | 'maxReplyBytes'>,
): OutboundReply {
  try {
    const isEmpty =
      method === 'HEAD' || [204, 304].includes(reply.status) || reply.headers['content-length'] === '0';
    const decoders = isEmpty ? [] : decodersFor(reply.headers);
    const headers = scrubHeaders(reply.headers, scrubber);
    if (decoders.length > 0) for (const name of OF_ENCODED_BYTES) delete headers[name];

    const body = scrubbing(scrubber, decoders.length > 0 ? maxReplyBytes : Infinity);
    const stages = [reply.body, ...decoders];
    body.on('error', () => undefined).once('close', () => stages.forEach((stage) => stage.destroy()));
    for (const [place, stage] of stages.entries()) {
      stage.on('error', (error) => {
        body.destroy(place === 0 ? scrubError(error, scrubber) : unreadable('its compression is broken'));
      });
      stage.pipe(decoders[place] ?? body);
    }
    return { status: reply.status, headers, body };
  } catch (error) {
    reply.body.on('error', () => undefined).destroy();
    throw error;
  }
}

/** An error can quote what the other side sent. One that does not keeps its class. */
export function scrubError(error: unknown, scrubber: Scrubber): Error {
  const message = scrubber.text(messageOf(error));
  if (message === messageOf(error)) return error as Error;
  return error instanceof Problem
    ? new Problem(error.status, error.code, message)
    : new Problem(502, 'call-failed', message);
}

function decodersFor(headers: OutboundReply['headers']): Transform[] {
  const listed = (name: string, plain: string): string[] =>
    String(headers[name] ?? '')
      .toLowerCase()
      .split(/\s*,\s*/)
      .filter((encoding) => encoding !== '' && encoding !== plain);
  const encodings = [...listed('content-encoding', 'identity'), ...listed('transfer-encoding', 'chunked')];
  if (encodings.length > MAX_ENCODINGS || !encodings.every((encoding) => DECODERS.has(encoding)))
    throw unreadable('it is in an encoding other than gzip, deflate or br');
  return encodings.reverse().map((encoding) => DECODERS.get(encoding)!());
}

function scrubHeaders(headers: OutboundReply['headers'], scrubber: Scrubber): OutboundReply['headers'] {
  const scrub = (value: string): string => scrubber.text(value, 'latin1');
  // Names arrive in lower case, which would hide a secret from the scrubber but hardly from a reader.
  const lowered = scrubber.secrets.map((secret) => secret.toString('latin1').toLowerCase());
  return Object.fromEntries(
    endToEnd(headers)
      .filter(([name]) => scrub(name) === name && !lowered.some((secret) => name.includes(secret)))
      .map(([name, value]) => [name, Array.isArray(value) ? value.map(scrub) : scrub(value)]),
  );
}

function scrubbing(scrubber: Scrubber, maxBytes: number): Transform {
  const stream = scrubber.stream();
  let bytes = 0;
  return new Transform({
    transform(chunk: Buffer, _encoding, done): void {
      if ((bytes += chunk.length) > maxBytes) return done(unreadable(`it unpacks to over ${maxBytes} bytes`));
      let scrubbed: Buffer;
      try {
        scrubbed = stream.push(chunk);
      } catch (error) {
        return done(error as Error);
      }
      done(null, scrubbed);
    },
    flush: (done) => done(null, stream.end()),
  });
}

function unreadable(why: string): Problem {
  const message = `The reply was withheld, because the vault cannot check it for the secret: ${why}.`;
  return new Problem(502, 'unreadable-reply', message);
}
