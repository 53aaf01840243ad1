import { type Connection, MIGRATIONS_TABLE, serviceRole } from '@weir/shared/platform/database';
import { SERVICES } from '@weir/shared/contracts/routes';

/** A dump names these roles, and holds none of them. */
export async function createRoles({ dataSource }: Connection): Promise<string[]> {
  const roles = [...SERVICES, 'backup'] as const;
  await dataSource.query(roles.map(serviceRole).join('\n'));
  return roles.map((role) => `weir_${role}`);
}

/**
 * Row-level security binds the tables' owner too, and few managed services hand out BYPASSRLS. So `weir_backup`
 * gets a policy of its own on each table, together with the right to read it: a table that lacks the policy
 * fails the dump, instead of being dumped empty.
 */
export async function admitBackupRole(connection: Connection): Promise<void> {
  await createRoles(connection);
  const { dataSource } = connection;
  const relations = await dataSource.query<{ name: string; schema: string; lacksPolicy: boolean }[]>(
    `SELECT pg_class.oid::regclass::text AS name, nspname AS schema,
       relrowsecurity AND NOT EXISTS (SELECT FROM pg_policy WHERE polrelid = pg_class.oid AND polname = 'backup') AS "lacksPolicy"
     FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
     WHERE relkind IN ('r', 'S') AND nspname = ANY($1)`,
    [['tenancy', ...SERVICES]],
  );
  // One table in each transaction, so that no two locks are held at once.
  for (const { name, schema, lacksPolicy } of relations) {
    const policy = `CREATE POLICY backup ON ${name} FOR SELECT TO weir_backup USING (current_user = 'weir_backup');`;
    await dataSource.query(
      `${lacksPolicy ? policy : ''} GRANT USAGE ON SCHEMA ${schema} TO weir_backup; GRANT SELECT ON ${name} TO weir_backup`,
    );
  }
  await dataSource.query(`GRANT SELECT ON ${MIGRATIONS_TABLE}, ${MIGRATIONS_TABLE}_id_seq TO weir_backup`);
}
