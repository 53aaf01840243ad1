import { Readable } from 'node:stream';
import type { Dispatcher } from 'undici';
import { endpointOf, endpointName } from './endpoint';
import { failureOf, replyTooLarge, timedOut, unreachable } from './failures';
import type { OutboundReply, OutboundRequest } from './outbound';

const DEFAULT_TIMEOUT_MS = 10 * 60_000;
const DEFAULT_IDLE_MS = 60_000;
const DEFAULT_MAX_REPLY_BYTES = 128 * 2 ** 20;
/** Each write that drains resets the idle timeout, so a large buffer is written in pieces. */
const WRITE_BYTES = 256 * 1024;

type Controller = Dispatcher.DispatchController;

/** One request and its reply, within their bounds. A redirect is a reply like any other. */
export class Exchange implements Dispatcher.DispatchHandler {
  private readonly name: string;
  private resolve!: (reply: OutboundReply) => void;
  private reject!: (error: unknown) => void;
  private deadline?: NodeJS.Timeout;
  private controller?: Controller;
  private body?: Readable;
  private replyBytes = 0;
  private isSent = false;
  private isOver = false;
  /** Delivers a successful reply that arrived while the request was still being sent. */
  private release?: () => void;

  constructor(
    private readonly url: URL,
    private readonly request: OutboundRequest,
  ) {
    this.name = endpointName(endpointOf(url));
  }

  run(dispatcher: Dispatcher): Promise<OutboundReply> {
    const { method, signal, timeoutMs = DEFAULT_TIMEOUT_MS, idleMs = DEFAULT_IDLE_MS } = this.request;
    return new Promise((resolve, reject) => {
      [this.resolve, this.reject] = [resolve, reject];
      signal?.throwIfAborted();
      signal?.addEventListener('abort', this.onAbort);
      this.deadline = setTimeout(() => this.fail(timedOut(this.name)), timeoutMs);
      const { origin, pathname, search } = this.url;
      const target = { origin, path: pathname + search, method };
      dispatcher.dispatch(
        { ...target, ...this.message(), headersTimeout: idleMs, bodyTimeout: idleMs },
        this,
      );
    });
  }

  onRequestStart(controller: Controller): void {
    this.controller = controller;
    if (this.isOver) return controller.abort(new Error('given up while connecting'));
    try {
      this.request.beforeSend?.();
    } catch (error) {
      this.fail(error);
    }
  }

  onResponseStart(controller: Controller, status: number, headers: OutboundReply['headers']): void {
    if (status < 200) return;
    const body = new Readable({
      read: () => controller.resume(),
      destroy: (error, done) => {
        this.fail(error ?? new Error('the reply was not wanted'));
        done(error);
      },
    });
    // The body may fail before anyone reads it. The reader then finds the error on the stream.
    this.body = body.on('error', () => undefined);
    const handOver = (): void => this.resolve({ status, headers, body });
    if (this.isSent || status >= 300) return handOver();
    // undici stops sending when the reply ends, so a server that answers early would get half a body.
    controller.pause();
    this.release = () => {
      handOver();
      controller.resume();
    };
  }

  onResponseData(controller: Controller, chunk: Buffer): void {
    const { maxReplyBytes = DEFAULT_MAX_REPLY_BYTES } = this.request;
    this.replyBytes += chunk.length;
    if (this.replyBytes > maxReplyBytes) this.fail(replyTooLarge(this.name, maxReplyBytes));
    else if (!this.body!.push(chunk)) controller.pause();
  }

  onResponseEnd(): void {
    if (this.release && !this.isSent)
      return this.fail(unreachable(this.name, 'it answered without reading the whole request'));
    this.finish();
    this.body!.push(null);
  }

  onResponseError(_controller: Controller, error: Error): void {
    this.fail(failureOf(error, this.name));
  }

  private message(): Pick<Dispatcher.DispatchOptions, 'headers' | 'body'> {
    // Drop any `host` header: only the URL decides the server, and whose certificate is expected.
    const { host, ...given } = this.request.headers ?? {};
    const headers = { 'user-agent': 'weir', ...given };
    const { body = [] } = this.request;
    if (!Array.isArray(body)) {
      this.isSent = body.readableEnded;
      const { bodyBytes } = this.request;
      const sized = bodyBytes === undefined ? headers : { ...headers, 'content-length': String(bodyBytes) };
      return { headers: sized, body: body.once('end', () => this.onSent()) };
    }
    const length = body.reduce((bytes, part) => bytes + part.length, 0);
    this.isSent = length === 0;
    if (this.isSent) return { headers };
    // undici documents and takes any iterable, though its types do not say so.
    const writes = this.writes(body) as unknown as Readable;
    return { headers: { ...headers, 'content-length': String(length) }, body: writes };
  }

  private *writes(parts: Buffer[]): Generator<Buffer> {
    for (const part of parts) {
      for (let at = 0; at < part.length; at += WRITE_BYTES) yield part.subarray(at, at + WRITE_BYTES);
    }
    this.onSent();
  }

  private onSent(): void {
    this.isSent = true;
    // Wait a turn, so that undici has seen the end of the body too.
    if (this.release) setImmediate(this.release);
  }

  private readonly onAbort = (): void => this.fail(this.request.signal!.reason);

  private fail(error: unknown): void {
    if (this.isOver) return;
    this.finish();
    this.reject(error);
    this.body?.destroy(error as Error);
    this.controller?.abort(error as Error);
  }

  private finish(): void {
    this.isOver = true;
    clearTimeout(this.deadline);
    this.request.signal?.removeEventListener('abort', this.onAbort);
  }
}
