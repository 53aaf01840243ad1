import { Injectable } from '@nestjs/common';
import { Database, type Transaction } from '@weir/shared/platform/database';
import { partKeyOf, sessionKeyIn } from '@weir/shared/store/sessions';
import { SegmentReader, segmentsOfSession } from '@weir/shared/store/tables';
import { DataKey } from '@weir/shared/platform/sealing';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { KnownRows } from '../../store/append/known-rows';
import { type Draft, linesOf } from '../../rows/drafts/draft';
import { MissingRows } from '../../store/append/missing-rows';

/** A rescan calls a row already recorded only if it can still be read. */
@Injectable()
export class RescanCheck {
  constructor(
    private readonly database: Database,
    private readonly dataKey: DataKey,
    private readonly segments: SegmentReader,
    private readonly knownRows: KnownRows,
  ) {}

  /** For one rescan. The function marks the drafts that must wait for a repair, once they have their senders. */
  async begin(workspace: Workspace): Promise<(drafts: Draft[]) => Promise<void>> {
    const hasVanished = await this.segments.findVanished(workspace);
    const whole = new Set<string>();
    return async (drafts) => {
      for (const draft of drafts) {
        const partKey = partKeyOf(draft.index);
        if (whole.has(partKey)) continue;
        const { missing, hasDamage } = await this.database.transaction(workspace.id, (tx) =>
          this.read(tx, partKey),
        );
        if (!hasDamage && !hasVanished) whole.add(partKey);
        else if (missing.among(await linesOf(draft)).length > 0) draft.awaitsRepair = true;
      }
    };
  }

  private async read(
    tx: Transaction,
    partKey: string,
  ): Promise<{ missing: MissingRows; hasDamage: boolean }> {
    const known = (await this.knownRows.load(tx, [partKey])).get(partKey)!;
    const missing = new MissingRows(known, (source, id) => this.knownRows.erasedIn(known, source)(id));
    let hasDamage = false;
    for await (const { lines } of segmentsOfSession(tx, this.dataKey, sessionKeyIn(partKey))) {
      if (lines) missing.addPresent(lines);
      else hasDamage = true;
    }
    return { missing, hasDamage };
  }
}
