import type { Readable } from 'node:stream';

export interface OutboundRequest {
  method: string;
  url: string;
  /** Names in lower case. */
  headers?: Record<string, string>;
  /** Buffers are sent with their length, a stream as it comes. */
  body?: Buffer[] | Readable;
  /** A stream's length, where it is known. */
  bodyBytes?: number;
  signal?: AbortSignal;
  /** Called once connected, just before the first byte is sent. It may throw to stop the request. */
  beforeSend?: () => void;
  /** For the whole exchange. Ten minutes unless given. */
  timeoutMs?: number;
  /** The longest silence of the other side. One minute unless given. */
  idleMs?: number;
  /** 128 MiB unless given. */
  maxReplyBytes?: number;
}

export interface OutboundReply {
  status: number;
  /** Names in lower case. */
  headers: Record<string, string | string[] | undefined>;
  /** As it came, not decompressed. It must be read to its end, or destroyed. */
  body: Readable;
}

/** What a credential needs to know in order to sign a request. */
export interface Signing {
  /** For an `s3` credential. The hash is the body's SHA-256, in hexadecimal. */
  s3?: { region: string; payloadHash: string };
  /** For an `hmac` credential: the message's `webhook-id`. */
  webhookId?: string;
}

/** Sends requests for one sink. Any status is a reply; a refusal or a broken connection is a `Problem`. */
export interface Sender {
  send(request: OutboundRequest & Signing): Promise<OutboundReply>;
}
