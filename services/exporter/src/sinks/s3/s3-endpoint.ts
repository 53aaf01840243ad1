import { Problem } from '@weir/shared/contracts/problems';

export interface S3Endpoint {
  endpoint: string;
  region: string;
}

const DEFAULT_REGION = 'us-east-1';
const AWS_REGION = /[.-]([a-z]{2}(?:-gov)?-[a-z]+-\d+)(?:\.vpce)?\.amazonaws\.com(?:\.cn)?$/;
/** Host names that put a bucket before the store's own name. */
const VIRTUAL_HOSTS = [
  /^(.+)\.s3(?:[.-][a-z0-9-]+){0,3}(?<!\.vpce)\.amazonaws\.com(?:\.cn)?$/,
  /^(.+)\.[^.]+\.digitaloceanspaces\.com$/,
  /^(.+)\.[0-9a-f]{32}(?:\.[a-z]+)?\.r2\.cloudflarestorage\.com$/,
];

/** Fills in what the credential's origin implies, and refuses what contradicts it. */
export function endpointFor(bucket: string, origin: string, asked: Partial<S3Endpoint>): S3Endpoint {
  const url = new URL(asked.endpoint ?? origin);
  if (url.username || url.password || url.search || url.hash)
    throw mismatch('An endpoint has no user name, password, query or fragment. Leave them out.');
  if (url.origin !== origin) {
    throw mismatch(
      `The credential may be used only with ${origin}, and the endpoint is ${url.origin}. Leave --endpoint out, or add a credential for that origin.`,
    );
  }

  const named = bucketNamedBy(url.hostname, bucket);
  if (named !== undefined && named !== bucket) {
    throw mismatch(
      `${origin} is the address of the bucket ${named}, and the target names ${bucket}. Correct the target, or use another credential.`,
    );
  }
  // A wrong guess here would put the objects in another bucket, or under another prefix.
  if (named === undefined && url.hostname.startsWith(`${bucket}.`) && asked.endpoint === undefined) {
    throw mismatch(
      `${origin} could be the address of the store or of the bucket ${bucket}. If it is the store's, say so with --endpoint ${origin}. If not, add a credential for the store's.`,
    );
  }

  const hostRegion = AWS_REGION.exec(url.hostname)?.[1];
  const region = asked.region ?? hostRegion ?? DEFAULT_REGION;
  if (hostRegion !== undefined && region !== hostRegion)
    throw mismatch(`${origin} is in ${hostRegion}, and not in ${region}. Leave --region out.`);
  return { endpoint: url.href.replace(/\/$/, ''), region };
}

/** Virtual-hosted where the host names the bucket, and in path style elsewhere. */
export function bucketUrl(bucket: string, endpoint: string): string {
  return bucketNamedBy(new URL(endpoint).hostname, bucket) === bucket ? endpoint : `${endpoint}/${bucket}`;
}

function bucketNamedBy(hostname: string, expected: string): string | undefined {
  if (hostname.startsWith(`${expected}.s3.`)) return expected;
  return VIRTUAL_HOSTS.map((pattern) => pattern.exec(hostname)?.[1]).find((name) => name !== undefined);
}

function mismatch(message: string): Problem {
  return new Problem(400, 'invalid-endpoint', message);
}
