import type { OutboundReply } from '@weir/shared/platform/egress';
import { codeOf, Problem } from '@weir/shared/contracts/problems';
import { RetryLater } from '../destination';
import { isSuccess, rejectionOf } from '../replies';

/** What was refused. */
export interface Refused {
  method: string;
  bucket: string;
  region: string;
}

const WRONG_KEY = ['InvalidAccessKeyId', 'SignatureDoesNotMatch', 'ExpiredToken', 'InvalidToken'];
const PERMISSIONS: Record<string, string> = {
  PUT: 's3:PutObject under the prefix',
  DELETE: 's3:DeleteObject under the prefix',
  // Without the second, S3 will not admit that an object is absent.
  GET: 's3:GetObject under the prefix, and s3:ListBucket on the bucket, to tell a missing object from a forbidden one',
};

export function errorCodeIn(document: string): string | undefined {
  return /<Code>(\w{1,64})<\/Code>/.exec(document)?.[1];
}

/** S3 can answer 200 and then fail, with the error as the body. Only an object's own bytes are exempt. */
export function hasSucceeded(reply: OutboundReply, document: string): boolean {
  return isSuccess(reply) && !/<Error[\s>]/.test(document);
}

/** Quotes only the error's code and message: the rest of the document may repeat a session token. */
export function s3FailureOf(
  reply: OutboundReply,
  document: string,
  { method, bucket, region }: Refused,
): Problem {
  const code = errorCodeIn(document);
  const said = `The store answered ${reply.status}${code ? ` (${code})` : ''}`;
  if (isSuccess(reply))
    return new Problem(502, 'destination-unavailable', `${said}, with an error as its body.`);
  const home = regionIn(reply, document);
  if (home !== undefined && home !== region && reply.status !== 403 && reply.status < 404) {
    return new Problem(
      502,
      'wrong-region',
      `${said}: the bucket ${bucket} is in ${home}, and the sink uses ${region}. Add the sink with --region ${home}; on AWS, with a credential for https://s3.${home}.amazonaws.com.`,
    );
  }
  if (code === 'NoSuchBucket')
    return new Problem(
      502,
      'bucket-not-found',
      `${said}. Create the bucket ${bucket}, or correct the target.`,
    );
  if (code === 'RequestTimeTooSkewed') return denied(`${said}. Set the clock of the machine that runs Weir.`);
  if (WRONG_KEY.includes(code ?? ''))
    return denied(
      `${said}: the credential's key is wrong or has expired. "weir credential rotate" replaces it.`,
    );
  if (code === 'AccessDenied') {
    // A bucket's own encryption key has a policy of its own.
    const needed = /\bkms:\w{1,64}/.exec(document)?.[0];
    return denied(
      `${said}. The credential needs ${needed ? `${needed} on the bucket's key` : PERMISSIONS[method]}.`,
    );
  }
  if (code === 'InvalidObjectState')
    return denied(`${said}: the object is in an archive class. Restore it, for Weir to read it back.`);
  if (code === 'NotImplemented' && method === 'PUT')
    return noConditionalWrites(`does not take them (${code})`);

  const message = /<Message>([^<]*)</.exec(document)?.[1];
  // A write that met another at the same key, or a body that stalled, is to be tried again.
  const isPassing = reply.status === 409 || code === 'RequestTimeout';
  const failure = rejectionOf(reply, 'The store', [code, message].filter(Boolean).join(': '));
  return isPassing && !(failure instanceof RetryLater)
    ? new Problem(502, 'destination-unavailable', failure.message)
    : failure;
}

/** Worth another try at once. A time-out is not: it has had its share of patience. */
export function isTransient(error: unknown): boolean {
  const isFault = ['destination-unavailable', 'egress-failed'].includes(codeOf(error) ?? '');
  return isFault && !(error instanceof RetryLater);
}

export function noConditionalWrites(fault: string): Problem {
  return new Problem(
    422,
    'no-conditional-writes',
    `Weir needs conditional writes (If-None-Match: *), and this store ${fault}. Without them a retry could replace a delivery, and lose its rows. Upgrade the store, or use another.`,
  );
}

function regionIn({ headers }: OutboundReply, document: string): string | undefined {
  const region = String(headers['x-amz-bucket-region'] ?? /<Region>([^<]*)</.exec(document)?.[1] ?? '');
  return /^[\w-]{1,64}$/.test(region) ? region : undefined;
}

function denied(message: string): Problem {
  return new Problem(502, 'destination-denied', message);
}
