import { randomUUID } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import type { OutboundRequest, Signing } from '@weir/shared/platform/egress';
import { s3Keys, webhookKey } from '../credentials/parse-credential';
import type { OpenCredential } from '../credentials/uses';
import { endToEnd } from '../credentials/headers';
import { signS3, signWebhook } from './signatures';

/** A shorter word of a secret would be found in innocent text. */
const MIN_WORD_LENGTH = 8;

/** The request as it leaves, with the secret or a signature added. */
export async function authorize(
  { kind, header, secret }: OpenCredential,
  { s3, webhookId, ...request }: OutboundRequest & Signing,
): Promise<OutboundRequest> {
  const headers = Object.fromEntries(endToEnd(request.headers ?? {}));
  switch (kind) {
    case 'bearer':
      return { ...request, headers: { ...headers, authorization: `Bearer ${secret}` } };
    case 'header':
      return { ...request, headers: { ...headers, [header!]: secret } };
    case 's3':
      return { ...request, headers: await signS3(s3Keys(secret), { ...request, s3: s3! }) };
    case 'hmac': {
      const { body = [] } = request;
      const whole = Array.isArray(body) ? Buffer.concat(body) : await buffer(body);
      const signature = await signWebhook(webhookKey(secret), webhookId ?? randomUUID(), whole);
      return { ...request, body: request.body && [whole], headers: { ...headers, ...signature } };
    }
  }
}

/** What must not come back in a reply. */
export function secretParts({ kind, secret }: Pick<OpenCredential, 'kind' | 'secret'>): Buffer[] {
  if (kind === 's3') {
    const { secretAccessKey, sessionToken } = s3Keys(secret);
    return [secretAccessKey, sessionToken ?? secretAccessKey].map((part) => Buffer.from(part));
  }
  if (kind === 'hmac') return [Buffer.from(secret), webhookKey(secret)];
  // Of "Token abc…", an origin is likely to repeat the last word alone.
  const lastWord = secret.slice(secret.lastIndexOf(' ') + 1);
  return [secret, lastWord.length >= MIN_WORD_LENGTH ? lastWord : secret].map((part) => Buffer.from(part));
}
