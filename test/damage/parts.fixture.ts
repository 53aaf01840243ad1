import { lookupKey } from '@weir/shared/platform/sealing';
import { asOwner, type Stage } from '../controls/stage';

const of = (session: string) => `workspace_id = tenancy.tenant() AND session_key = '${lookupKey(session)}'`;

/** One bit, in the middle. */
export const flip = (table: string, column: string, session: string) =>
  `UPDATE capture.${table} SET ${column} = set_bit(${column}, 4 * length(${column}), 1 - get_bit(${column}, 4 * length(${column})))
   WHERE ${of(session)}`;

/** More than a seal can correct. */
export const wipe = (table: string, column: string, session: string) =>
  `UPDATE capture.${table} SET ${column} = decode(repeat('00', length(${column})), 'hex') WHERE ${of(session)}`;

export const drop = (table: string, session: string) => `DELETE FROM capture.${table} WHERE ${of(session)}`;

export const alter = (table: string, change: string, session: string) =>
  `UPDATE capture.${table} SET ${change} WHERE ${of(session)}`;

/** All at once, because an embedded Weir restarts for it. */
export function harm(stage: Pick<Stage, 'deployment'>, byWorkspace: [name: string, statements: string[]][]) {
  return asOwner(stage as Stage, byWorkspace[0][0], async (query) => {
    for (const [name, statements] of byWorkspace) {
      await query(
        `SELECT set_config('weir.workspace', id::text, false) FROM tenancy.workspaces WHERE name = '${name}'`,
      );
      for (const statement of statements) await query(statement);
    }
  });
}
