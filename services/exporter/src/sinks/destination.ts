import { createHash } from 'node:crypto';
import { Problem } from '@weir/shared/contracts/problems';

/** The right to deliver, which ends when a rule changes or another exporter takes over. */
export interface Permit {
  /** Aborted when the permit has ended. */
  readonly signal: AbortSignal;
  /** Throws if it has. Call it just before the step that cannot be taken back. */
  check(): void;
}

/** For writes that bring a target no row that it does not have already. */
export const NO_ROWS: Permit = { signal: new AbortController().signal, check: () => undefined };

export interface Digest {
  contentHash: string;
  byteCount: number;
}

/** Bytes in hand or, where they are too many for that, a way to read them from their start. */
export type Content = Buffer[] | (() => AsyncIterable<Buffer>);

/** A retry of the same bytes has the same `exportId`. */
export interface Delivered extends Digest {
  exportId: string;
  /** Relative to the target. */
  location: string;
  rows: number;
}

/** One delivery's bytes, in the sink's format. */
export interface Payload<Bytes extends Content = Buffer[]> extends Delivered {
  content: Bytes;
}

/** Where a sink's deliveries go. It is handed bytes, and can reach neither the log nor the store. */
export interface Destination<Bytes extends Content = Buffer[]> {
  /** Throws, naming the cause, if deliveries could not be made. It delivers no row. */
  probe(): Promise<void>;
  /** Resolves once the payload is safely there. Returns false, changing nothing, if its location is taken. */
  deliver(payload: Payload<Bytes>, permit: Permit): Promise<boolean>;
  /** Where deliveries can be read back, which makes them exactly once. Elsewhere a doubtful one is repeated. */
  readonly archive?: Archive;
  /** What lies under the archive, for repairs, and for finding the deliveries that a restored store has forgotten. */
  readonly objects?: ObjectStore;
  /** In a table, whose readers find only the objects that its metadata lists. */
  readonly fileList?: FileList;
  /** A delivery that failed can still appear later, for as long as its location is free. */
  readonly mayLandLate?: boolean;
}

export interface Archive {
  /** Where the next attempt at a range goes, if that may differ from the range's own name. */
  locate?(range: string): Promise<string>;
  /** After a delivery that may have been cut short: clears up, and leaves it durable or absent. */
  recover(location: string): Promise<void>;
  /** Reads a delivery back. Undefined if there is none. */
  digest(location: string): Promise<Digest | undefined>;
}

export interface FileList {
  /** Throws `table-damaged` unless a reader finds each of these. */
  check(files: Delivered[]): Promise<void>;
  /** Lists exactly these, whatever was listed before. The caller holds every lane, and names them as files do. */
  rebuild(files: Delivered[], lanes: string[], permit: Permit): Promise<void>;
}

/** A directory or a bucket. A format makes a destination of it. */
export interface ObjectStore extends Archive {
  /** It may finish a write after the writer has given up. */
  readonly mayLandLate?: boolean;
  probe(): Promise<void>;
  /**
   * Makes a durable object appear, whole or not at all. Returns false, changing nothing, if there is one
   * already. `digest` is that of the content, where the caller has it.
   */
  create(location: string, content: Content, permit: Permit, digest?: Digest): Promise<boolean>;
  /** The names of the objects and folders directly in a folder. */
  list(folder: string): Promise<string[]>;
  /** For small objects. Undefined if there is none. */
  read(location: string): Promise<Buffer | undefined>;
  /** Like `create`, but takes the place of what is there. */
  replace(location: string, content: Content, permit: Permit): Promise<void>;
  /** Renames an object without reading it, so a link stays a link. Takes the place of what is at `to`. */
  move?(location: string, to: string): Promise<void>;
  /** Does nothing if there is no such object. */
  remove(location: string): Promise<void>;
  /** How other programs name the object. */
  uriOf(location: string): string;
}

/** A target that can be away, while something else or nothing is at its path. It is known by a mark. */
export interface Drive {
  /** Throws `target-away` unless the sink's mark is there. */
  check(): Promise<void>;
  /** Makes the mark, and the target if need be. */
  mark(): Promise<void>;
  has(location: string): Promise<boolean>;
  /** For a sink from before marks: whether it has written here. `sinkIds` are all of its workspace's. */
  showsUse(sinkIds: string[]): Promise<boolean>;
  /** For such a sink that has not delivered: nothing shows that this is not the folder that it was given. */
  mayBeAsAdded(addedAt: Date): Promise<boolean>;
}

/** A failure after which the destination asked for a pause, as `Retry-After` does. */
export class RetryLater extends Problem {
  constructor(
    code: string,
    message: string,
    readonly afterMs: number,
  ) {
    super(503, code, message);
  }
}

export class Digester {
  byteCount = 0;
  private readonly sha256 = createHash('sha256');

  add(part: Buffer): this {
    this.sha256.update(part);
    this.byteCount += part.length;
    return this;
  }

  finish(): Digest {
    return { contentHash: `sha256:${this.sha256.digest('hex')}`, byteCount: this.byteCount };
  }
}

export function sizeAndHashOf(content: Buffer[]): Digest {
  return content.reduce((digester, part) => digester.add(part), new Digester()).finish();
}

export async function digestOfStream(parts: Iterable<Buffer> | AsyncIterable<Buffer>): Promise<Digest> {
  const digester = new Digester();
  for await (const part of parts) digester.add(part);
  return digester.finish();
}

export function chunksOf(content: Content): Iterable<Buffer> | AsyncIterable<Buffer> {
  return Array.isArray(content) ? content : content();
}

export function runTooLarge({ byteCount }: Digest, limit: string): Problem {
  const message = `The run has ${byteCount} bytes, and ${limit}. Export it to another sink, such as a directory.`;
  return new Problem(413, 'run-too-large', message);
}

export function foreignObject(location: string, fault = 'is not what Weir wrote'): Problem {
  return new Problem(409, 'foreign-object', `${location} is in the target, but ${fault}. Move it away.`);
}
