import type { CredentialKind } from '@weir/shared/contracts/api';
import { Problem } from '@weir/shared/contracts/problems';
import { isAboutTheConnection } from './headers';

// No message here quotes its input: a secret is easily typed into the wrong field.

export interface S3Keys {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
}

const WEBHOOK_PREFIX = 'whsec_';

export function parseOrigin(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`) return url.origin;
  throw new Problem(
    400,
    'invalid-origin',
    'An origin is a scheme, a host and perhaps a port, with no path or user: https://api.example.com, say.',
  );
}

export function parseHeaderName(kind: CredentialKind, given: string | undefined): string | null {
  const invalid = (message: string): Problem => new Problem(400, 'invalid-header', message);
  if (kind !== 'header') {
    if (given === undefined) return null;
    throw invalid('Only a credential of the header kind takes a header name. Leave it out.');
  }
  const name = given?.toLowerCase() ?? 'x-api-key';
  if (/^[\w-]+$/.test(name) && !isAboutTheConnection(name) && !name.startsWith('content-')) return name;
  throw invalid('That header cannot carry a secret. Name one such as x-api-key.');
}

/** Throws unless the secret can be used as that kind. */
export function checkSecret(kind: CredentialKind, secret: string): void {
  if (/[\p{Cc}\p{Cs}]/u.test(secret) || secret !== secret.trim())
    throw invalidSecret('A secret is one line, with no space at either end.');
  if (kind === 'hmac') return void webhookKey(secret);
  if (/[^ -~]/.test(secret)) throw invalidSecret('A secret of this kind can hold only ASCII characters.');
  if (kind === 's3') s3Keys(secret);
  if (kind === 'bearer' && secret.includes(' '))
    throw invalidSecret('A bearer token has no spaces. Give it without the word "Bearer".');
}

export function s3Keys(secret: string): S3Keys {
  const [, accessKeyId, secretAccessKey, sessionToken] = /^([^:\s]+):([^:]+)(?::(.+))?$/.exec(secret) ?? [];
  if (accessKeyId && secretAccessKey) return { accessKeyId, secretAccessKey, sessionToken };
  throw invalidSecret('An s3 secret is KEY_ID:SECRET, or KEY_ID:SECRET:SESSION_TOKEN.');
}

export function webhookKey(secret: string): Buffer {
  if (!secret.startsWith(WEBHOOK_PREFIX)) return Buffer.from(secret);
  const base64 = secret.slice(WEBHOOK_PREFIX.length);
  if (/^[A-Za-z0-9+/]{2,}={0,2}$/.test(base64)) return Buffer.from(base64, 'base64');
  throw invalidSecret(`What follows ${WEBHOOK_PREFIX} must be base64.`);
}

function invalidSecret(message: string): Problem {
  return new Problem(400, 'invalid-secret', message);
}
