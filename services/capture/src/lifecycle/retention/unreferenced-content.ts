import type { Transaction } from '@weir/shared/platform/database';

/**
 * Deletes the packs or manifests published before `cutoff` that nothing refers to. Row-level security hides other
 * workspaces' runs, but not from the foreign key, so each delete is tried and the key decides.
 */
export async function deleteUnreferenced(
  tx: Transaction,
  table: 'capture.agentenv_packs' | 'capture.agentenv_manifests',
  cutoff: Date,
): Promise<void> {
  const isOld = `published_at < '${cutoff.toISOString()}'`;
  await tx.query(`
    DO $$ DECLARE candidate text; BEGIN
      FOR candidate IN SELECT digest FROM ${table} WHERE ${isOld} ORDER BY digest LOOP
        BEGIN
          DELETE FROM ${table} WHERE digest = candidate AND ${isOld};
        EXCEPTION WHEN foreign_key_violation THEN NULL;
        END;
      END LOOP;
    END $$`);
}
