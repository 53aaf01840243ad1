import { type PartlyRead } from '@weir/shared/store/imports';
import { partKeyOf } from '@weir/shared/store/sessions';
import { lookupKey } from '@weir/shared/platform/sealing';
import type { FilePart } from '../sources/reading';

export interface PartlyReadChanges {
  saved: PartlyRead[];
  finished: PartlyRead[];
}

/** Follows, part by part, which transcripts have had some of their lines stored and not the rest. */
export class PartlyReadTranscripts {
  private readonly byKey: Map<string, PartlyRead>;

  constructor(stored: PartlyRead[]) {
    this.byKey = new Map(stored.map((one) => [one.key, one]));
  }

  all(): PartlyRead[] {
    return [...this.byKey.values()];
  }

  add(parts: FilePart[]): PartlyReadChanges {
    const before = new Map(this.byKey);
    for (const { path, reached, drafts, stamp, pending, isForSideFiles } of parts) {
      const isLast = stamp !== undefined || pending !== undefined;
      if (!reached || isForSideFiles || (isLast && this.byKey.size === 0)) continue;
      const key = lookupKey(reached.transcript);
      const known = this.byKey.get(key);
      const lines = Math.max(reached.lines, known?.lines ?? 0);
      if (!isLast) {
        const sessionKeys = [...(known?.sessionKeys ?? []), ...drafts.map(({ index }) => partKeyOf(index))];
        this.byKey.set(key, { key, path, lines, sessionKeys: [...new Set(sessionKeys)] });
      } else if (reached.lines === lines) this.byKey.delete(key);
    }
    return {
      saved: this.all().filter((one) => one !== before.get(one.key)),
      finished: [...before.values()].filter(({ key }) => !this.byKey.has(key)),
    };
  }
}
