import { type PartlyRead } from '@weir/shared/store/imports';
import { partKeyOf } from '@weir/shared/store/sessions';
import { lookupKey } from '@weir/shared/platform/sealing';
import type { FilePart } from './reading';
import { isNameIndex } from './thread-names';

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
    for (const { path, cursor, drafts, stamp, pending, isForSideFiles } of parts) {
      const isLast = stamp !== undefined || pending !== undefined;
      if (!cursor || isForSideFiles || isNameIndex({ path }) || (isLast && this.byKey.size === 0)) continue;
      // Not by its path, so that it is known again in a folder that has moved.
      const key = lookupKey(JSON.stringify([cursor.format.firstSession, cursor.format.agent]));
      const known = this.byKey.get(key);
      const lines = Math.max(cursor.lines, known?.lines ?? 0);
      if (!isLast) {
        const sessionKeys = [...(known?.sessionKeys ?? []), ...drafts.map(({ index }) => partKeyOf(index))];
        this.byKey.set(key, { key, path, lines, sessionKeys: [...new Set(sessionKeys)] });
      } else if (cursor.lines === lines) this.byKey.delete(key);
    }
    return {
      saved: this.all().filter((one) => one !== before.get(one.key)),
      finished: [...before.values()].filter(({ key }) => !this.byKey.has(key)),
    };
  }
}
