import { Injectable } from '@nestjs/common';
import type { CheckedPage } from '@weir/shared/contracts/api';
import { Database } from '@weir/shared/platform/database';
import { codeOf, Problem } from '@weir/shared/contracts/problems';
import { SegmentReader } from '@weir/shared/store/tables';
import { DataKey } from '@weir/shared/platform/sealing';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { SegmentOpener } from '../../read/rows/segment-opener';
import { Upgrades } from '../upgrade/upgrades';
import { openSummary } from '../../rows/usage/summary';
import {
  checkEntries,
  checkMessages,
  checkValues,
  DamageNotes,
  SEALED_TABLES,
} from '@weir/shared/store/repair';
import { rowCountOf } from '@weir/shared/store/segments';

const PAGE_BYTES = 128 * 1024 * 1024;
/** PostgreSQL's codes for text that is no number or id, and for a number that is too large. */
const NOT_OF_ITS_TYPE = /^22(P02|003)$/;
const NOTHING = { segments: 0, rows: 0, bytes: 0, sessions: 0 };

/** Checks one page of one kind of value. `after` is empty for the first page, and the last has no `next`. */
type Stage = (after: string) => Promise<Partial<CheckedPage>>;

/** Opens all that a workspace has stored of its sessions, a page at a time, and notes what is damaged. */
@Injectable()
export class StoreChecker {
  constructor(
    private readonly database: Database,
    private readonly dataKey: DataKey,
    private readonly segments: SegmentReader,
    private readonly opener: SegmentOpener,
    private readonly notes: DamageNotes,
    private readonly upgrades: Upgrades,
  ) {}

  async check(workspace: Workspace, cursor: string | undefined): Promise<CheckedPage> {
    const { id } = workspace;
    const heads = await this.segments.heads(workspace);
    const stages: Stage[] = [
      ...heads.map(
        (head, partition): Stage =>
          (after) =>
            this.segmentsAfter(id, partition, Number(after), head),
      ),
      ...SEALED_TABLES.map(
        (table): Stage =>
          (after) =>
            this.database.transaction(id, (tx) => checkValues(tx, this.dataKey, table, after)),
      ),
      (after) => this.database.transaction(id, (tx) => checkMessages(tx, Number(after))),
    ];
    const [, number, after] = /^(\d+):([\w-]*)$/.exec(cursor ?? '0:') ?? [];
    const stage = Number(number);
    const invalid = new Problem(400, 'invalid-request', '"after" must be the "next" of an earlier reply.');
    if (!stages[stage]) throw invalid;

    if (cursor === undefined) {
      // Each repair or discard is followed by a check, so this is where stuck upgrades resume.
      await this.upgrades.resume(workspace);
      await this.notes.markAllUnseen(id);
    }
    const found = await stages[stage](after!).catch((error: unknown) => {
      throw NOT_OF_ITS_TYPE.test(codeOf(error) ?? '') ? invalid : error;
    });
    const page = { ...NOTHING, ...found };
    if (page.next !== undefined) return { ...page, next: `${stage}:${page.next}` };
    if (stages[stage + 1]) return { ...page, next: `${stage + 1}:` };
    await this.notes.dropUnseen(id);
    return page;
  }

  private async segmentsAfter(id: string, partition: number, after: number, head: number): ReturnType<Stage> {
    const { segments, damaged, through } = await this.segments.page(
      id,
      { partition, after, through: head },
      PAGE_BYTES,
    );
    await this.segments.absent(id, { partition, after, through });
    await this.database.transaction(id, (tx) =>
      checkEntries(tx, this.dataKey, partition, segments, openSummary),
    );
    const page = { ...NOTHING, segments: segments.length + damaged.length };
    for await (const { runs, body } of this.opener.open(
      id,
      segments.map((segment) => ({ segment, shown: [] })),
    )) {
      page.rows += rowCountOf({ runs });
      page.bytes += body.length;
    }
    return { ...page, next: through < head ? String(through) : undefined };
  }
}
