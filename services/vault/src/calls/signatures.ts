import { createHash, createHmac } from 'node:crypto';
import type { S3Request } from '@weir/shared/contracts/questions';
import type { S3Keys } from '../credentials/parse-credential';
import { endToEnd } from '../credentials/headers';

class Sha256 {
  private readonly hash;

  constructor(key?: unknown) {
    this.hash = key === undefined ? createHash('sha256') : createHmac('sha256', key as Uint8Array);
  }

  update(data: unknown): void {
    this.hash.update(data as Uint8Array);
  }

  async digest(): Promise<Uint8Array> {
    return this.hash.digest();
  }
}

/** The request's headers with a SigV4 signature. It covers the URL's host, whatever the given headers say. */
export async function signS3(
  credentials: S3Keys,
  { method, url, headers = {}, s3 }: S3Request,
  signingDate = new Date(),
): Promise<Record<string, string>> {
  const { SignatureV4 } = await import('@smithy/signature-v4');
  const { protocol, host, hostname, pathname, searchParams } = new URL(url);
  const signer = new SignatureV4({
    service: 's3',
    region: s3.region,
    credentials,
    sha256: Sha256,
    // S3 signs the path as it is sent. Other services escape it again.
    uriEscapePath: false,
  });
  const signed = await signer.sign(
    {
      method,
      protocol,
      hostname,
      path: pathname,
      query: Object.fromEntries([...searchParams.keys()].map((name) => [name, searchParams.getAll(name)])),
      headers: { ...Object.fromEntries(endToEnd(headers)), host, 'x-amz-content-sha256': s3.payloadHash },
    },
    { signingDate },
  );
  return Object.fromEntries(endToEnd(signed.headers));
}

/** The three headers of Standard Webhooks. */
export async function signWebhook(key: Buffer, id: string, body: Buffer): Promise<Record<string, string>> {
  const { Webhook } = await import('standardwebhooks');
  const now = new Date();
  return {
    'webhook-id': id,
    'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
    'webhook-signature': new Webhook(key, { format: 'raw' }).sign(id, now, body),
  };
}
