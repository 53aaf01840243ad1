import type { Tenant } from '../../support';

/** One delivery, as the other side got it. */
export interface Arrival {
  /** What ties it to a receipt: an object's location or the export id, where the other side learns either. */
  key?: string;
  bytes: Buffer;
}

export interface ReceivedRow {
  id: string;
  text: string;
}

/** The far end of one sink, seen past all of the exporter's code. */
export interface Receiver {
  /** For a directory or a bucket: deletes an object, or gives it other content. */
  damage?(location: string, content?: string): Promise<void>;
  /** What `POST /v1/sinks` needs, besides a name. */
  options: object;
  /** Repeats too, where they can be seen. */
  arrivals(receipts: { rows: number }[]): Promise<Arrival[]>;
  /** As a reader there would find them. */
  rows(): Promise<ReceivedRow[]>;
  /** Everything that is there, deliveries or not, decompressed. */
  everything(): Promise<string>;
  /** Makes deliveries fail, until the function that it gives is called. */
  refuse(): Promise<() => unknown>;
  /** Takes a delivery and keeps the sender from learning so. Kinds that only a cluster has need none. */
  withholdAcknowledgement?(): Hold;
  /** The export ids of all attempts, refused ones too, where the other side is told them. */
  attemptedKeys?(): string[];
  close(): unknown;
}

export interface Hold {
  reached(): Promise<unknown>;
  release(): unknown;
}

/** A kind of sink, in one format. */
export interface Subject {
  name: string;
  isExactlyOnce: boolean;
  receiver(tenant: Tenant, sink: string): Promise<Receiver>;
}

/** The environment of a Weir that may reach the receivers. */
export const TO_LOOPBACK = { WEIR_EGRESS_ALLOW: '127.0.0.1/32' };

export function rowsIn(jsonLines: Buffer | string): ReceivedRow[] {
  const lines = String(jsonLines).split('\n');
  expect(lines.pop()).toBe('');
  return lines.map((line) => JSON.parse(line)).map(({ id, data }) => ({ id, text: data.text }));
}
