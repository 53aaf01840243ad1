import type { Content, Destination, ObjectStore } from '../destination';
import type { DeliveredRow } from './delivered-row';

/** How rows are kept in a directory or a bucket. */
export interface Format {
  /** Each delivery is committed as the next version of one table, for which lanes would contend. */
  isTable?: true;
  /** A delivery's place within the sink's folder, given its name. */
  fileName(name: string): string;
  /** Takes whole JSON lines. The same lines must give the same bytes. */
  encode(lines: Buffer[]): Promise<Buffer[]>;
  /** Throws if the object is not in this format. */
  decode(content: Buffer): Promise<DeliveredRow[]>;
  /** `folder` is the sink's own, under the store's root. */
  destination(store: ObjectStore, folder: string): Destination;
}

/** One object for each delivery, and nothing else. */
export function plainObjects(store: ObjectStore): Destination<Content> {
  return {
    probe: () => store.probe(),
    deliver: (payload, permit) => store.create(payload.location, payload.content, permit, payload),
    archive: store,
    objects: store,
    mayLandLate: store.mayLandLate,
  };
}
