import type { DamagedPart } from '../../contracts/api';
import { MINE, NO_WORKSPACE, type Transaction } from '../../platform/database';
import { codeOf, type Problem } from '../../contracts/problems';

/** A smaller value is always stored inline, so reading it cannot fail and needs no `capture.readable`. */
const INLINE_BYTES = 800;

export interface Damage {
  part: DamagedPart;
  /** Identifies the damaged value: a segment's name, a session's key, or a table row's key. */
  place: string;
  sessionKey?: string;
  /** How many rows the damaged segment has, if that is known. */
  rows?: number;
}

export interface SegmentId {
  partition: number;
  seq: number;
}

export function segmentName({ partition, seq }: SegmentId): string {
  return `${partition}/${seq}`;
}

export function segmentAt(name: string): SegmentId {
  const [partition, seq] = name.split('/').map(Number) as [number, number];
  return { partition, seq };
}

/** SQL that reads a binary column, and gives empty bytes instead of an error if the value is unreadable. */
export function readable(column: string): string {
  return `CASE WHEN octet_length(${column}) < ${INLINE_BYTES} THEN ${column} ELSE capture.readable(${column}) END`;
}

/** Any reader that meets damage records it, so that reports need not scan the whole store. */
export async function noteDamage(tx: Transaction, { part, place, sessionKey, rows }: Damage): Promise<void> {
  await tx.query(
    `INSERT INTO capture.damage (part, place, session_key, rows) SELECT $1, $2, $3, $4
     WHERE tenancy.is_open() AND NOT EXISTS (
       SELECT FROM capture.damage WHERE ${MINE} AND part = $1 AND place = $2 AND is_seen)
     ON CONFLICT (workspace_id, part, place) DO UPDATE SET is_seen = true`,
    [part, place, sessionKey, rows],
  );
}

/** When the oldest damage that is still noted was found. */
export async function oldestDamage(tx: Transaction): Promise<Date | null> {
  const sql = `SELECT min(found_at) AS since FROM capture.damage WHERE ${MINE}`;
  return (await tx.query<{ since: Date | null }>(sql))[0]!.since;
}

export async function forgetDamageTo(tx: Transaction, partKeys: string[]): Promise<void> {
  await tx.query(`DELETE FROM capture.damage WHERE ${MINE} AND session_key = ANY($1)`, [partKeys]);
}

/** The result of `open`. If the value is damaged, records the damage and returns undefined. */
export async function unlessDamaged<Value>(
  tx: Transaction,
  damage: Damage,
  open: () => Value | Promise<Value>,
): Promise<Value | undefined> {
  try {
    return await open();
  } catch (error) {
    if (!(await isDamage(tx, error))) throw error;
    await noteDamage(tx, damage);
    return undefined;
  }
}

/** An unknown data key means damage only if the database never listed it. Otherwise this process just lacks it. */
export async function isDamage(tx: Transaction, error: unknown): Promise<boolean> {
  if (codeOf(error) !== 'wrong-data-key') return codeOf(error)?.startsWith('damaged-') ?? false;
  const enter = (id: string): Promise<unknown> =>
    tx.query("SELECT set_config('weir.workspace', $1, true)", [id]);
  await enter(NO_WORKSPACE);
  const listed = await tx.query(`SELECT FROM tenancy.data_keys WHERE ${MINE} AND id = $1`, [
    (error as Problem).details.keyId,
  ]);
  await enter(tx.workspaceId);
  return listed.length === 0;
}
