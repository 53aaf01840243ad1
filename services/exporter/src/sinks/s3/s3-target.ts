import { Problem } from '@weir/shared/contracts/problems';

export interface S3Target {
  bucket: string;
  /** The prefix's parts. They are the key's own text: a `%20` in one is not a space. */
  prefix: string[];
}

const BUCKET = /^[a-z0-9][a-z0-9._-]{1,61}[a-z0-9]$/;
/** A key has 1,024 bytes, and Weir's own part of it needs the rest. */
const MAX_PREFIX_BYTES = 700;
const NOT_TEXT = /[\p{Cc}\p{Cs}]/u;

export function parseTarget(target: string): S3Target {
  const [bucket = '', ...prefix] = target.slice('s3://'.length).replace(/\/$/, '').split('/');
  if (!BUCKET.test(bucket))
    throw invalid("A bucket's name is 3 to 63 lower-case letters, digits, dots and hyphens.");
  // URL parsers and proxies fold these away, which would move the objects out of the prefix.
  if (prefix.some((part) => ['', '.', '..'].includes(part)))
    throw invalid('No part of the prefix may be empty, "." or "..".');
  if (prefix.some((part) => NOT_TEXT.test(part))) throw invalid('The prefix may hold no control character.');
  if (Buffer.byteLength(prefix.join('/')) > MAX_PREFIX_BYTES)
    throw invalid(`The prefix may be at most ${MAX_PREFIX_BYTES} bytes long.`);
  return { bucket, prefix };
}

export function uriOf({ bucket, prefix }: S3Target, ...location: string[]): string {
  return `s3://${[bucket, ...prefix, ...location].join('/')}`;
}

/** In the one spelling that SigV4 signs: all but letters, digits and `-._~` is escaped. */
export function pathOf({ prefix }: S3Target, location: string): string {
  return [...prefix, ...location.split('/')]
    .map((part) => `/${encodeURIComponent(part)}`)
    .join('')
    .replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
}

function invalid(rule: string): Problem {
  return new Problem(400, 'invalid-target', `${rule} Give the target as s3://bucket/prefix.`);
}
