import { Injectable } from '@nestjs/common';
import { type DamagedPart, type DamageInfo, VITAL_PARTS } from '../../contracts/api';
import { Database, MINE, type Transaction } from '../../platform/database';
import { type HeadRow, openHeads, SEGMENT_HEAD } from '../tables/segment-heads';
import { nameIn, readSessionParts, sessionKeyIn } from '../sessions';
import { DataKey } from '../../platform/sealing';

const SEGMENT_PARTS: DamagedPart[] = [...VITAL_PARTS, 'entry', 'usage'];
/** How many segments to try for the name of a session whose facts cannot be read. */
const SEGMENTS_ASKED = 10;

/** A vanished segment's row count comes from its event. */
const NOTES = `
  SELECT part, place, session_key AS "sessionKey", found_at AS "foundAt", is_beyond_mending AS "isBeyondMending",
    is_beyond_repair AS "isLost", CASE WHEN part <> 'segment' THEN rows ELSE (
      SELECT (event ->> 'rows')::integer FROM capture.events
      WHERE ${MINE} AND stream = 'rows-' || split_part(place, '/', 1) AND seq = split_part(place, '/', 2)::bigint) END AS rows
  FROM capture.damage WHERE ${MINE} ORDER BY length(place), place, part`;

export interface DamageNote {
  part: DamagedPart;
  place: string;
  sessionKey: string | null;
  rows: number | null;
  foundAt: Date;
  isBeyondMending: boolean;
  isLost: boolean;
}

export function isVital({ part }: DamageNote): boolean {
  return VITAL_PARTS.some((vital) => vital === part);
}

/** Lists and clears the damage that readers have recorded. */
@Injectable()
export class DamageNotes {
  constructor(
    private readonly database: Database,
    private readonly dataKey: DataKey,
  ) {}

  list(workspaceId: string): Promise<DamageNote[]> {
    return this.database.query(workspaceId, NOTES);
  }

  /** Only an admin is told the sessions' names: a damaged session cannot be judged, so it may be private. */
  async describe(workspaceId: string, notes: DamageNote[], isForAdmin: boolean): Promise<DamageInfo[]> {
    const keys = new Set(isForAdmin ? notes.flatMap(({ sessionKey }) => sessionKey ?? []) : []);
    const names = new Map<string | null, string | undefined>();
    for (const key of keys)
      names.set(
        key,
        await this.database.transaction(workspaceId, (tx) => this.nameOf(tx, sessionKeyIn(key))),
      );
    return notes.map(({ part, place, sessionKey, rows, foundAt, isLost }) => ({
      part,
      segment: SEGMENT_PARTS.includes(part) ? place : null,
      session: names.get(sessionKey) ?? null,
      rows,
      foundAt: foundAt.toISOString(),
      isLost,
    }));
  }

  /** Says whether the note was still there. */
  async clear(tx: Transaction, { part, place }: DamageNote): Promise<boolean> {
    const sql = `DELETE FROM capture.damage WHERE ${MINE} AND part = $1 AND place = $2 RETURNING 1`;
    return (await tx.query(sql, [part, place])).length > 0;
  }

  async mark(
    tx: Transaction,
    { part, place }: DamageNote,
    as: 'beyond_mending' | 'beyond_repair',
  ): Promise<void> {
    const sql = `UPDATE capture.damage SET is_${as} = true WHERE ${MINE} AND part = $1 AND place = $2`;
    await tx.query(sql, [part, place]);
  }

  /** Call it before a full check. Afterwards `dropUnseen` removes the notes that the check did not confirm. */
  async markAllUnseen(workspaceId: string): Promise<void> {
    await this.database.query(workspaceId, `UPDATE capture.damage SET is_seen = false WHERE ${MINE}`);
  }

  async dropUnseen(workspaceId: string): Promise<void> {
    await this.database.query(workspaceId, `DELETE FROM capture.damage WHERE ${MINE} AND NOT is_seen`);
  }

  private async nameOf(tx: Transaction, sessionKey: string): Promise<string | undefined> {
    const name = nameIn(sessionKey, await readSessionParts(tx, this.dataKey, [sessionKey]));
    if (name) return name;
    const heads = await tx.query<HeadRow>(
      `SELECT ${SEGMENT_HEAD} FROM capture.segments WHERE ${MINE} AND session_key = $1 LIMIT ${SEGMENTS_ASKED}`,
      [sessionKey],
    );
    return (await openHeads(tx, this.dataKey, heads))[0]?.index.session;
  }
}
