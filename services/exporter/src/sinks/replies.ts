import type { OutboundReply } from '@weir/shared/platform/egress';
import { Problem } from '@weir/shared/contracts/problems';
import { RetryLater } from './destination';

const READ_BYTES = 64 * 1024;
const EXCERPT_CHARACTERS = 200;

export function isSuccess({ status }: OutboundReply): boolean {
  return status >= 200 && status < 300;
}

/** Drains a 2xx reply, and throws for any other. `what` is who answered, as in "The webhook at example.com". */
export async function expectSuccess(reply: OutboundReply, what: string): Promise<void> {
  if (!isSuccess(reply)) throw rejectionOf(reply, what, await startOf(reply).catch(() => ''));
  await startOf(reply);
}

/** The first 64 KiB of a reply, as text. The rest is discarded. */
export async function startOf({ body }: OutboundReply): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of body as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    bytes += chunk.length;
    if (bytes >= READ_BYTES) break;
  }
  return Buffer.concat(chunks, Math.min(bytes, READ_BYTES)).toString();
}

/** The failure that a reply stands for, given as much of its text as may be quoted. */
export function rejectionOf({ status, headers }: OutboundReply, what: string, text: string): Problem {
  const [code, remedy] = meaningOf(status);
  const excerpt = excerptOf(text);
  const message = `${what} answered ${status}${excerpt && ` ("${excerpt}")`}. ${remedy}`;
  const afterMs = pauseIn(headers);
  return afterMs === undefined ? new Problem(502, code, message) : new RetryLater(code, message, afterMs);
}

function meaningOf(status: number): [code: string, remedy: string] {
  if (status < 400)
    return ['destination-moved', 'Weir follows no redirect. Use the final address as the target.'];
  if (status === 401 || status === 403) {
    return [
      'destination-denied',
      'Check that the sink has a credential that may write there. "weir credential rotate" replaces its secret.',
    ];
  }
  if ([404, 405, 410].includes(status)) return ['destination-not-found', "Check the sink's target."];
  if (status === 413) return ['destination-rejected', 'Raise its limit on the size of a request.'];
  if (status === 408 || status === 429 || status >= 500)
    return ['destination-unavailable', 'If this lasts, look at its logs.'];
  return ['destination-rejected', 'Its logs may say why.'];
}

/** It ends up on a terminal, so markup and control characters are left out. */
function excerptOf(text: string): string {
  const words = text.replace(/<[^<>]*>/g, ' ').replace(/[\p{C}\s\ufffd]+/gu, ' ');
  const characters = [...words.trim()];
  return (
    characters.slice(0, EXCERPT_CHARACTERS).join('') + (characters.length > EXCERPT_CHARACTERS ? '…' : '')
  );
}

function pauseIn(headers: OutboundReply['headers']): number | undefined {
  const [asked = ''] = [headers['retry-after']].flat();
  // A date is measured against the sender's own clock, where it tells the time.
  const ms = /^\d+$/.test(asked.trim())
    ? Number(asked) * 1000
    : timeOf(asked) - (timeOf(String(headers.date)) || Date.now());
  return Number.isNaN(ms) ? undefined : Math.max(ms, 0);
}

/** An HTTP date begins with its weekday and is in GMT. `Date.parse` alone would make a date of "1.5". */
function timeOf(text: string): number {
  return /^(Mon|Tue|Wed|Thu|Fri|Sat|Sun)/.test(text) ? Date.parse(text.replace(/( GMT)?$/, ' GMT')) : NaN;
}
