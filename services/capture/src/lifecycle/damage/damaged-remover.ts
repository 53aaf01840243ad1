import { Injectable } from '@nestjs/common';
import type { Transaction } from '@weir/shared/platform/database';
import { partKeyOf, partsOf, readSessionParts } from '@weir/shared/store/sessions';
import { segmentsOfSession } from '@weir/shared/store/tables';
import { DataKey } from '@weir/shared/platform/sealing';
import { type DamagedCut, deleteDamaged } from '@weir/shared/store/repair';
import { KnownRows } from '../../store/append/known-rows';
import { headOf } from '../../rows/drafts/row-head';

/** Deletes segments that cannot be opened, and so cannot be cut. Their partitions must be locked. */
@Injectable()
export class DamagedRemover {
  constructor(
    private readonly dataKey: DataKey,
    private readonly knownRows: KnownRows,
  ) {}

  /** Returns the number of rows removed, and their sessions' part keys. Skips segments that are already gone. */
  async remove(tx: Transaction, cuts: DamagedCut[]): Promise<{ rows: number; partKeys: string[] }> {
    const sessionKeys = new Set<string>();
    let rows = 0;
    for (const cut of cuts) {
      const gone = await deleteDamaged(tx, cut);
      rows += gone?.rows ?? 0;
      if (gone?.sessionKey) sessionKeys.add(gone.sessionKey);
    }
    const partKeys: string[] = [];
    for (const sessionKey of sessionKeys) partKeys.push(...(await this.eraseKeys(tx, sessionKey)));
    return { rows, partKeys };
  }

  /** The deleted rows' ids cannot be read, so erase the ids that the session lists and no segment has. */
  private async eraseKeys(tx: Transaction, sessionKey: string): Promise<string[]> {
    const partKeys = partsOf(sessionKey, await readSessionParts(tx, this.dataKey, [sessionKey]));
    const isRedacted = new Map<string, boolean>();
    let isAllRead = true;
    for await (const { index, lines } of segmentsOfSession(tx, this.dataKey, sessionKey)) {
      isAllRead &&= lines !== undefined;
      for (const line of lines ?? [])
        isRedacted.set(
          JSON.stringify([partKeyOf(index!), index!.source, headOf(line).id]),
          line.includes('[redacted:'),
        );
    }
    for (const partKey of partKeys) {
      const rowOf = (source: string, id?: string): boolean | undefined =>
        isRedacted.get(JSON.stringify([partKey, source, id]));
      // A redacted row's key is listed just before its id. Keep all keys if another damaged segment needs them.
      await this.knownRows.eraseUnread(
        tx,
        partKey,
        (source, key, next) => !isAllRead || rowOf(source, key) !== undefined || rowOf(source, next) === true,
      );
    }
    return partKeys;
  }
}
