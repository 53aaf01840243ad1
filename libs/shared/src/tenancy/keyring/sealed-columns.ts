import type { Transaction } from '../../platform/database';

const RUN_DETAILS = ['run', 'episode'].flatMap((of) =>
  ['labels', 'opening', 'outcome'].map((part) => `capture.agentenv_${of}_details.sealed_${part}`),
);

/** The purpose that each column's values are sealed for, under the data key. */
export const SEALED_COLUMNS: Record<string, string> = {
  'capture.segments.wrapped_key': 'segment key',
  'capture.sessions.sealed_session': 'session facts',
  'capture.row_keys.sealed_keys': 'row keys',
  'capture.files.sealed_cursor': 'file cursor',
  'capture.files.sealed_wait': 'file wait',
  'capture.open_imports.sealed_import': 'open import',
  'capture.agentenv_packs.sealed_content': 'global content',
  'capture.agentenv_manifests.sealed_content': 'global content',
  'capture.agentenv_protocol_idempotency.sealed_reply': 'idempotent reply',
  ...Object.fromEntries(RUN_DETAILS.map((column) => [column, 'run details'])),
  'policy.sightings.sealed_sighting': 'sighting',
  'policy.erasures.sealed_progress': 'erasure progress',
};

/** Not under the data key: hashes, values under a segment's, token's or vault's key, and the list of keys. */
const OTHER_BINARY_COLUMNS = [
  'capture.segments.body',
  'capture.segments.sealed_index',
  'capture.segments.sealed_usage',
  'capture.message_lists.hashes',
  'exporter.found_rows.row_marks',
  'tenancy.tokens.hash',
  'tenancy.tokens.sealed_actor',
  'tenancy.data_keys.sealed_root',
  'vault.agentenv_credential_vault.wrapped_key',
  'vault.agentenv_credential_vault.sealed_secret',
];

export interface BinaryColumn {
  /** With its schema and table. */
  name: string;
  table: string;
  column: string;
  isTenant: boolean;
}

/** Asks PostgreSQL's catalogue, so that a column in neither list is still searched. */
export async function columnsToRewrap(tx: Transaction): Promise<BinaryColumn[]> {
  const all = await tx.query<BinaryColumn>(
    `SELECT concat_ws('.', nspname, relname, attname) AS name, format('%I.%I', nspname, relname) AS table,
       quote_ident(attname) AS column, relrowsecurity AS "isTenant"
     FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid JOIN pg_namespace ON pg_namespace.oid = relnamespace
     WHERE atttypid = 'bytea'::regtype AND relkind = 'r' AND NOT attisdropped
       AND nspname IN ('tenancy', 'capture', 'policy', 'exporter', 'vault') ORDER BY 1`,
  );
  return all.filter(({ name }) => !OTHER_BINARY_COLUMNS.includes(name));
}
