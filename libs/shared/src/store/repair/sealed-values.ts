import type { DamagedPart } from '../../contracts/api';
import { SEALED_COLUMNS } from '../../tenancy/keyring';
import { MINE } from '../../platform/database';

/** A table with values that are sealed under the data key. */
export interface SealedTable {
  part: DamagedPart;
  table: string;
  /** The column, and its type, that identifies a damaged row in a note's `place`. */
  place: [column: string, type: string];
  /** SQL for the key of the session that a row belongs to. */
  sessionKey: string;
}

const RUN_OF_EPISODE = `(
  SELECT session_key FROM capture.agentenv_run_details AS run
  WHERE ${MINE} AND run.id = agentenv_episode_details.run_id)`;

/** Do not reorder: a check's cursor holds a position in this list. */
export const SEALED_TABLES: SealedTable[] = [
  { part: 'facts', table: 'sessions', place: ['session_key', 'text'], sessionKey: 'session_key' },
  { part: 'row-keys', table: 'row_keys', place: ['session_key', 'text'], sessionKey: 'session_key' },
  { part: 'cursor', table: 'files', place: ['path_key', 'text'], sessionKey: 'NULL' },
  { part: 'import', table: 'open_imports', place: ['key', 'text'], sessionKey: 'NULL' },
  { part: 'run', table: 'agentenv_run_details', place: ['id', 'uuid'], sessionKey: 'session_key' },
  { part: 'run', table: 'agentenv_episode_details', place: ['id', 'uuid'], sessionKey: RUN_OF_EPISODE },
];

export function sealedColumnsOf({ table }: SealedTable): { column: string; purpose: string }[] {
  return Object.entries(SEALED_COLUMNS).flatMap(([name, purpose]) =>
    name.startsWith(`capture.${table}.`) ? { column: name.split('.')[2]!, purpose } : [],
  );
}
