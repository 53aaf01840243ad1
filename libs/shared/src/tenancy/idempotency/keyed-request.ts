import { hash } from 'node:crypto';
import type { AdmittedRequest } from '../admission';
import { Problem } from '../../contracts/problems';
import { AUTHORITY_HEADER, IDEMPOTENCY_HEADER } from '../../contracts/routes';
import { type DataKey, lookupKey } from '../../platform/sealing';

const MAX_KEY_LENGTH = 255;
const HASH_LENGTH = 32;

/** A request with an `Idempotency-Key`, as hashes. */
export interface KeyedRequest {
  actorKey: string;
  key: string;
  /** A hash of the path, the body and the authority. */
  request: string;
}

export function bodyHash(body: Buffer): string {
  return hash('sha256', body);
}

/** Checks the key now, and returns a function that takes the body's hash, as the body may not be read yet. */
export function keyOf(
  { headers, url, caller }: AdmittedRequest,
  dataKey: DataKey,
): ((bodyHash: string) => KeyedRequest) | undefined {
  const key = headers[IDEMPOTENCY_HEADER]?.toString();
  if (key === undefined) return undefined;
  if (key === '' || key.length > MAX_KEY_LENGTH) {
    const message = `An Idempotency-Key is 1 to ${MAX_KEY_LENGTH} characters, such as a UUID.`;
    throw new Problem(400, 'invalid-idempotency-key', message);
  }
  const fingerprint = dataKey.fingerprinter(caller.workspace.id, 'idempotency');
  const hashOf = (...parts: unknown[]): string => fingerprint(JSON.stringify(parts)).slice(0, HASH_LENGTH);
  return (body) => ({
    actorKey: lookupKey(caller.actor),
    key: hashOf(caller.actor, key),
    request: hashOf(key, url, headers[AUTHORITY_HEADER], body),
  });
}
