import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { OutboundReply, OutboundRequest, Sender, Signing } from '@weir/shared/platform/egress';
import {
  type Content,
  type Digest,
  sizeAndHashOf,
  digestOfStream,
  type ObjectStore,
  chunksOf,
  type Permit,
  runTooLarge,
} from '../destination';
import { isSuccess, startOf } from '../replies';
import { sendContent, timeoutFor } from '../send-content';
import { bucketUrl, type S3Endpoint } from './s3-endpoint';
import { errorCodeIn, s3FailureOf, hasSucceeded, isTransient } from './s3-failures';
import { parseListing } from './s3-listing';
import { probeStore } from './s3-probe';
import { pathOf, type S3Target, uriOf } from './s3-target';

/** Quick ones, for a passing fault. After these the sink waits, and says why. */
const RETRY_AFTER_MS = [50, 200, 800];
/** The most that S3 takes in one PUT. */
const MAX_OBJECT_BYTES = 5 * 2 ** 30;
/** For an object that is read into memory. */
const MAX_READ_BYTES = 2 ** 30;
const MAX_LISTING_BYTES = 16 * 2 ** 20;
const NO_CONTENT = sizeAndHashOf([]);

interface Upload {
  content: Content;
  digest: Digest;
  permit: Permit;
  isExclusive: boolean;
}

export class S3Store implements ObjectStore {
  readonly mayLandLate = true;
  private readonly bucketUrl: string;

  constructor(
    private readonly target: S3Target,
    private readonly place: S3Endpoint,
    private readonly sender: Sender,
    private readonly holdsTable = false,
  ) {
    this.bucketUrl = bucketUrl(target.bucket, place.endpoint);
  }

  probe(): Promise<void> {
    return probeStore(this, this.holdsTable);
  }

  async create(location: string, content: Content, permit: Permit, known?: Digest): Promise<boolean> {
    const digest = known ?? (await digestOfStream(chunksOf(content)));
    if (digest.byteCount > MAX_OBJECT_BYTES) throw runTooLarge(digest, 'S3 takes 5 GiB in one request');
    let attempts = 0;
    const isCreated = await retrying(() => {
      attempts++;
      return this.put(location, { content, digest, permit, isExclusive: true });
    }, permit);
    if (isCreated || attempts === 1) return isCreated;
    // What is in the way may be this very object, from an attempt whose reply was lost.
    return (await this.digest(location, permit))?.contentHash === digest.contentHash;
  }

  async replace(location: string, content: Content, permit: Permit): Promise<void> {
    const upload = { content, digest: await digestOfStream(chunksOf(content)), permit, isExclusive: false };
    await retrying(() => this.put(location, upload), permit);
  }

  async list(folder: string): Promise<string[]> {
    const query = `?delimiter=%2F&list-type=2&prefix=${pathOf(this.target, folder).slice(1).replaceAll('/', '%2F')}%2F`;
    const names: string[] = [];
    let next: string | undefined;
    do {
      const url = `${this.bucketUrl}/${query}${next ? `&continuation-token=${encodeURIComponent(next)}` : ''}`;
      const page = await retrying(async () => {
        const reply = await this.sender.send({
          ...this.request('GET', folder),
          url,
          maxReplyBytes: MAX_LISTING_BYTES,
        });
        const document = (await buffer(reply.body)).toString();
        if (!hasSucceeded(reply, document)) throw this.failure('GET', reply, document);
        return parseListing(document);
      });
      names.push(...page.names);
      next = page.next;
    } while (next);
    return names;
  }

  read(location: string): Promise<Buffer | undefined> {
    return this.get(location, buffer, MAX_READ_BYTES);
  }

  digest(location: string, permit?: Permit): Promise<Digest | undefined> {
    return this.get(location, digestOfStream, MAX_OBJECT_BYTES, permit);
  }

  async remove(location: string): Promise<void> {
    await retrying(async () => {
      const reply = await this.sender.send(this.request('DELETE', location));
      const document = await startOf(reply);
      if (!hasSucceeded(reply, document)) this.expectAbsent('DELETE', reply, document);
    });
  }

  /** A PUT is whole or absent, so there is nothing to clear up. */
  async recover(): Promise<void> {}

  uriOf(location: string): string {
    return uriOf(this.target, location);
  }

  private async put(location: string, upload: Upload): Promise<boolean> {
    const request = this.request('PUT', location, upload.permit, upload);
    const reply = await sendContent(this.sender, request, { ...upload.digest, content: upload.content });
    const document = await startOf(reply);
    if (hasSucceeded(reply, document)) return true;
    if (reply.status === 412 && upload.isExclusive) return false;
    throw this.failure('PUT', reply, document);
  }

  private get<Result>(
    location: string,
    take: (body: Readable) => Promise<Result>,
    maxReplyBytes: number,
    permit?: Permit,
  ): Promise<Result | undefined> {
    return retrying(async () => {
      const reply = await this.sender.send({
        ...this.request('GET', location, permit),
        maxReplyBytes,
        timeoutMs: timeoutFor(maxReplyBytes),
      });
      return isSuccess(reply) ? take(reply.body) : this.expectAbsent('GET', reply, await startOf(reply));
    }, permit);
  }

  /** A 404 for a missing bucket, or from something that is no store, says nothing about the object. */
  private expectAbsent(method: string, reply: OutboundReply, document: string): undefined {
    if (errorCodeIn(document) !== 'NoSuchKey') throw this.failure(method, reply, document);
  }

  private request(
    method: string,
    location: string,
    permit?: Permit,
    upload?: Upload,
  ): OutboundRequest & Signing {
    const payloadHash = (upload?.digest ?? NO_CONTENT).contentHash.slice('sha256:'.length);
    const headers = upload && {
      'content-type': 'application/octet-stream',
      // A bucket with Object Lock takes no write without a checksum.
      'x-amz-checksum-sha256': Buffer.from(payloadHash, 'hex').toString('base64'),
      ...(upload.isExclusive && { 'if-none-match': '*' }),
    };
    return {
      method,
      url: this.bucketUrl + pathOf(this.target, location),
      headers,
      s3: { region: this.place.region, payloadHash },
      signal: permit?.signal,
      beforeSend: () => permit?.check(),
    };
  }

  private failure(method: string, reply: OutboundReply, document: string): Error {
    return s3FailureOf(reply, document, { method, bucket: this.target.bucket, region: this.place.region });
  }
}

async function retrying<Result>(attempt: () => Promise<Result>, permit?: Permit): Promise<Result> {
  for (const afterMs of RETRY_AFTER_MS) {
    try {
      return await attempt();
    } catch (error) {
      if (!isTransient(error)) throw error;
    }
    await sleep(afterMs * (0.5 + Math.random() / 2));
    permit?.check();
  }
  return attempt();
}
