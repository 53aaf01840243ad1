import type { DamagedPart } from '../../contracts/api';
import { NO_WORKSPACE, type Transaction } from '../../platform/database';
import { codeOf, type Problem } from '../../contracts/problems';

/** A value below this size is always in its table's row, which saves the function's cost. */
const INLINE_BYTES = 800;

export interface Damage {
  part: DamagedPart;
  /** Which one of that part it is: a segment's name, a session's key, or a table row's. */
  place: string;
  sessionKey?: string;
  /** Of a segment, if that is known. */
  rows?: number;
}

export function segmentName({ partition, seq }: { partition: number; seq: number }): string {
  return `${partition}/${seq}`;
}

export function segmentAt(name: string): { partition: number; seq: number } {
  const [partition, seq] = name.split('/').map(Number) as [number, number];
  return { partition, seq };
}

/** SQL for a binary column that gives no bytes, in place of an error, if PostgreSQL cannot read its value. */
export function readable(column: string): string {
  return `CASE WHEN octet_length(${column}) < ${INLINE_BYTES} THEN ${column} ELSE capture.readable(${column}) END`;
}

/** Whoever meets damage notes it, so that others can tell of it without reading everything. */
export async function noteDamage(tx: Transaction, { part, place, sessionKey, rows }: Damage): Promise<void> {
  await tx.query(
    `INSERT INTO capture.damage (part, place, session_key, rows) SELECT $1, $2, $3, $4
     WHERE tenancy.is_open() AND NOT EXISTS (
       SELECT FROM capture.damage WHERE workspace_id = tenancy.tenant() AND part = $1 AND place = $2 AND is_seen)
     ON CONFLICT (workspace_id, part, place) DO UPDATE SET is_seen = true`,
    [part, place, sessionKey, rows],
  );
}

/** What `open` gives, or undefined if what it opens is damaged, which is then noted. */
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

/** A key that this process lacks is no damage, but the id of one that the database never had is. */
export async function isDamage(tx: Transaction, error: unknown): Promise<boolean> {
  if (codeOf(error) !== 'wrong-data-key') return codeOf(error)?.startsWith('damaged-') ?? false;
  const enter = (id: string): Promise<unknown> =>
    tx.query("SELECT set_config('weir.workspace', $1, true)", [id]);
  await enter(NO_WORKSPACE);
  const listed = await tx.query(
    'SELECT FROM tenancy.data_keys WHERE workspace_id = tenancy.tenant() AND id = $1',
    [(error as Problem).details.keyId],
  );
  await enter(tx.workspaceId);
  return listed.length === 0;
}
