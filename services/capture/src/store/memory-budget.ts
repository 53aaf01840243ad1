import { Injectable } from '@nestjs/common';
import { type AdmittedRequest } from '@weir/shared/tenancy/admission';
import { requestBody } from '@weir/shared/platform/http';
import { Problem } from '@weir/shared/contracts/problems';
import type { Workspace } from '@weir/shared/contracts/workspace';

const MIB = 1024 * 1024;
/** A request of up to this size never waits. */
export const SMALL_BYTES = 256 * 1024;
/** For bytes held without a turn. Past `waitAt` a large request needs a turn. Past `refuseAt` others are refused. */
export const LIMITS = {
  workspace: { waitAt: 32 * MIB, refuseAt: 96 * MIB },
  process: { waitAt: 64 * MIB, refuseAt: 192 * MIB },
};
/** A turn lets one request read to its end. Each workspace gets one at most, so it cannot starve another. */
export const TURNS = 2;
/** How long a request with a turn may wait for its sender while another workspace needs the turn. */
const PATIENCE = { ms: 5000, msPerByte: 500 / MIB };
const SILENCE_MS = 60_000;
const CHECK_MS = 1000;

interface Body {
  chunks: AsyncIterable<Buffer>;
  /** What the sender says is coming, or 0. */
  declaredBytes: number;
}

interface Share {
  id: string;
  open: number;
  /** The bytes held by the workspace's requests that have no turn. */
  bytes: number;
  turn?: OpenRequest;
  waiting: (() => void)[];
}

interface OpenRequest {
  share: Share;
  bytes: number;
  /** How much of `PATIENCE` is left, once the request has a turn. */
  patienceMs: number;
}

/** Bounds the bytes of request bodies in this process, from when they are read until they are stored. */
@Injectable()
export class MemoryBudget {
  /** By workspace id. The one whose turn ended last comes last. */
  private readonly shares = new Map<string, Share>();
  private bytes = 0;
  private turns = 0;

  holdRequest<Result>(
    { caller, raw }: AdmittedRequest,
    work: (chunks: AsyncIterable<Buffer>) => Promise<Result>,
  ): Promise<Result> {
    const declaredBytes = Number(raw.headers['content-length'] ?? 0);
    return this.hold(caller.workspace, { chunks: requestBody(raw), declaredBytes }, work);
  }

  /** Passes the body to `work` as the budget allows. The bytes count against the budget until `work` settles. */
  async hold<Result>(
    { id }: Workspace,
    body: Body,
    work: (chunks: AsyncIterable<Buffer>) => Promise<Result>,
  ): Promise<Result> {
    const share = this.shares.get(id) ?? { id, open: 0, bytes: 0, waiting: [] };
    this.shares.set(id, share);
    share.open++;
    const stay = { share, bytes: 0, patienceMs: 0 };
    try {
      return await work(this.read(stay, body));
    } finally {
      this.leave(stay);
    }
  }

  private async *read(stay: OpenRequest, { chunks, declaredBytes }: Body): AsyncGenerator<Buffer> {
    const { share } = stay;
    const source = chunks[Symbol.asyncIterator]();
    try {
      for (;;) {
        const next = await this.fromSender(stay, source.next());
        if (next.done) return;
        this.count(stay, next.value.length);
        if (share.turn !== stay && Math.max(stay.bytes, declaredBytes) > SMALL_BYTES && !this.admits(stay))
          await this.wait(stay);
        yield next.value;
      }
    } finally {
      // Not awaited: it queues behind a read that a silent sender may never finish.
      source.return?.().catch(() => undefined);
    }
  }

  private count(stay: OpenRequest, bytes: number): void {
    const { share } = stay;
    stay.bytes += bytes;
    stay.patienceMs += bytes * PATIENCE.msPerByte;
    if (share.turn === stay) return;
    this.add(share, bytes);
    const isCrowded = this.bytes > LIMITS.process.refuseAt && share.bytes > SMALL_BYTES;
    if (isCrowded || share.bytes > LIMITS.workspace.refuseAt) throw tooManyAtOnce();
  }

  /** Whether the request may go on reading. Gives it a turn if it needs one and one is free. */
  private admits(stay: OpenRequest): boolean {
    const { share } = stay;
    if (share.bytes <= LIMITS.workspace.waitAt && this.bytes <= LIMITS.process.waitAt) return true;
    if (share.turn || this.turns === TURNS) return false;
    share.turn = stay;
    stay.patienceMs = PATIENCE.ms;
    this.turns++;
    this.add(share, -stay.bytes);
    return true;
  }

  private wait(stay: OpenRequest): Promise<void> {
    return new Promise((resolve) => {
      const tryAgain = (): unknown => (this.admits(stay) ? resolve() : stay.share.waiting.push(tryAgain));
      stay.share.waiting.push(tryAgain);
    });
  }

  private async fromSender<Next>(stay: OpenRequest, next: Promise<Next>): Promise<Next> {
    const started = performance.now();
    let check: NodeJS.Timeout | undefined;
    try {
      return await new Promise((resolve, reject) => {
        next.then(resolve, reject);
        const judge = (): void => {
          const waitedMs = performance.now() - started;
          if (waitedMs >= SILENCE_MS || (waitedMs > stay.patienceMs && this.isInTheWay(stay)))
            reject(tooSlow());
        };
        check = setInterval(judge, CHECK_MS);
        judge();
      });
    } finally {
      clearInterval(check);
      stay.patienceMs -= performance.now() - started;
    }
  }

  private isInTheWay(stay: OpenRequest): boolean {
    if (stay.share.turn !== stay) return false;
    return [...this.shares.values()].some(({ turn, waiting }) => !turn && waiting.length > 0);
  }

  private leave(stay: OpenRequest): void {
    const { share } = stay;
    if (share.turn === stay) {
      share.turn = undefined;
      this.turns--;
      this.shares.delete(share.id);
      this.shares.set(share.id, share);
    } else {
      this.add(share, -stay.bytes);
    }
    if (--share.open === 0) this.shares.delete(share.id);
    for (const { waiting } of this.shares.values()) for (const tryAgain of waiting.splice(0)) tryAgain();
  }

  private add(share: Share, bytes: number): void {
    share.bytes += bytes;
    this.bytes += bytes;
  }
}

function tooManyAtOnce(): Problem {
  const message = 'Too many requests are under way at once. Nothing was stored. Send this again in 1 s.';
  return new Problem(429, 'too-many-at-once', message, { retryAfter: 1 });
}

function tooSlow(): Problem {
  const message = 'The body came too slowly. Nothing was stored. Send it again, in smaller parts.';
  return new Problem(408, 'body-too-slow', message);
}
