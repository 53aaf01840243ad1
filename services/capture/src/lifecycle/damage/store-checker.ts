import { Injectable } from '@nestjs/common';
import type { CheckedPage } from '@weir/shared/contracts/api';
import { Database, type Transaction } from '@weir/shared/platform/database';
import { codeOf, Problem } from '@weir/shared/contracts/problems';
import {
  damageTo,
  type HeadRow,
  SEGMENT_KEY,
  SegmentReader,
  SegmentWriter,
  type StoredSegment,
} from '@weir/shared/store/tables';
import { MESSAGE_LISTS, openMessages, type StoredMessages } from '@weir/shared/store/sessions';
import { noteDamage, readable, unlessDamaged } from '@weir/shared/store/damage';
import { DataKey } from '@weir/shared/platform/sealing';
import { isOutdated } from '@weir/shared/store/segments';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { SegmentOpener } from '../../read/rows/segment-opener';
import { Upgrades } from '../upgrade/upgrades';
import { openSummary } from '../../rows/usage/summary';
import { DamageNotes } from './damage-notes';
import { entryOf } from './error-corrector';
import { SEALED_TABLES, sealedColumnsOf, type SealedTable } from './sealed-values';

const PAGE_BYTES = 128 * 1024 * 1024;
const PAGE_VALUES = 500;
const MINE = 'workspace_id = tenancy.tenant()';
/** PostgreSQL's codes for text that is no number or id, and for a number that is too large. */
const NOT_OF_ITS_TYPE = /^22(P02|003)$/;
const NOTHING = { segments: 0, rows: 0, bytes: 0, sessions: 0 };

/** Checks one page of one kind of value. `after` is empty for the first page, and the last has no `next`. */
type Stage = (after: string) => Promise<Partial<CheckedPage>>;
type Entry = Omit<HeadRow, 'wrapped_key' | 'sealed_index'> & { bytes: number; usage: Buffer | null };

/** Opens all that a workspace has stored of its sessions, a page at a time, and notes what is damaged. */
@Injectable()
export class StoreChecker {
  constructor(
    private readonly database: Database,
    private readonly dataKey: DataKey,
    private readonly segments: SegmentReader,
    private readonly opener: SegmentOpener,
    private readonly writer: SegmentWriter,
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
            this.database.transaction(id, (tx) => this.valuesAfter(tx, table, after)),
      ),
      (after) => this.database.transaction(id, (tx) => messagesAfter(tx, Number(after))),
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
    await this.database.transaction(id, (tx) => this.checkEntries(tx, partition, segments));
    const page = { ...NOTHING, segments: segments.length + damaged.length };
    for await (const { runs, body } of this.opener.open(
      id,
      segments.map((segment) => ({ segment, shown: [] })),
    )) {
      page.rows += runs.reduce((sum, [, rows]) => sum + rows, 0);
      page.bytes += body.length;
    }
    return { ...page, next: through < head ? String(through) : undefined };
  }

  /** Checks each segment's unsealed columns and usage summary, and that its session has facts. */
  private async checkEntries(tx: Transaction, partition: number, segments: StoredSegment[]): Promise<void> {
    const entries = await tx.query<Entry & Pick<HeadRow, 'wrapped_key'>>(
      `SELECT partition, seq, session_key, rows, bytes, wrapped_key, ${readable('sealed_usage')} AS usage
       FROM capture.segments WHERE ${MINE} AND partition = $1 AND seq = ANY($2)`,
      [partition, segments.map(({ seq }) => seq)],
    );
    const bySeq = new Map(segments.map((segment) => [segment.seq, segment]));
    const sessionKeys = new Set<string>();
    for (const entry of entries) {
      const { key, index } = bySeq.get(entry.seq)!;
      // An erasure has sealed it again since.
      if (!this.dataKey.unseal(tx.workspaceId, SEGMENT_KEY, entry.wrapped_key).equals(key)) continue;
      const [sessionKey, rows, bytes] = entryOf(index);
      const damage = { ...entry, session_key: sessionKey, rows };
      if (entry.session_key !== sessionKey || entry.rows !== rows || entry.bytes !== bytes)
        await noteDamage(tx, damageTo('entry', damage));
      // An older Weir's summary has another form, and goes in the upgrade.
      if (entry.usage?.length && !isOutdated(index) && !openSummary(key, entry.usage))
        await noteDamage(tx, damageTo('usage', damage));
      sessionKeys.add(sessionKey);
    }
    await this.writer.readFacts(tx, [...sessionKeys]);
  }

  private async valuesAfter(tx: Transaction, sealed: SealedTable, after: string): ReturnType<Stage> {
    const {
      part,
      table,
      place: [key, type],
      sessionKey,
    } = sealed;
    const columns = sealedColumnsOf(sealed);
    const places = await tx.query<{ place: string }>(
      `SELECT ${key} AS place FROM capture.${table} WHERE ${MINE} AND ($1 = '' OR ${key} > nullif($1, '')::${type})
       ORDER BY ${key} LIMIT ${PAGE_VALUES}`,
      [after],
    );
    const rows = await tx.query<{ place: string; owner: string | null } & Record<string, unknown>>(
      `SELECT ${key} AS place, ${sessionKey} AS owner, ${columns.map(({ column }) => `${readable(column)} AS ${column}`).join()}
       FROM capture.${table} WHERE ${MINE} AND ${key} = ANY($1)`,
      [places.map(({ place }) => place)],
    );
    for (const row of rows) {
      const damage = { part, place: row.place, sessionKey: row.owner ?? undefined };
      for (const { column, purpose } of columns.filter(({ column }) => row[column]))
        await unlessDamaged(tx, damage, () =>
          this.dataKey.unseal(tx.workspaceId, purpose, row[column] as Buffer),
        );
    }
    return { sessions: part === 'facts' ? rows.length : 0, next: places[PAGE_VALUES - 1]?.place };
  }
}

async function messagesAfter(tx: Transaction, after: number): ReturnType<Stage> {
  const lists = await tx.query<StoredMessages>(
    `${MESSAGE_LISTS} AND id > $1 ORDER BY id LIMIT ${PAGE_VALUES}`,
    [after],
  );
  for (const list of lists) await openMessages(tx, list);
  return { next: lists[PAGE_VALUES - 1]?.id.toString() };
}
