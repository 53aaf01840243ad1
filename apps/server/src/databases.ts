import { join } from 'node:path';
import { captureMigrations } from '@weir/capture';
import { exporterMigrations } from '@weir/exporter';
import { policyMigrations } from '@weir/policy';
import { Connection, serverOptions } from '@weir/shared/platform/database';
import { CreateKeyring } from '@weir/shared/tenancy/keyring';
import { openEmbeddedPostgres, type Template } from '@weir/shared/platform/pglite';
import { messageOf, Problem } from '@weir/shared/contracts/problems';
import { AddExporterAssignment, AddSignIns, CreateTenancy } from '@weir/shared/tenancy/workspaces';
import { vaultMigrations } from '@weir/vault';
import { DATABASE } from '@weir/shared/platform/home';
import type { Closers } from './closers';
import { requiredSetting } from './environment';

const migrations = [
  CreateTenancy,
  ...captureMigrations,
  ...policyMigrations,
  ...exporterMigrations,
  ...vaultMigrations,
  CreateKeyring,
  AddExporterAssignment,
  AddSignIns,
];

export function embeddedDataDirectory(home: string): string {
  return join(home, DATABASE);
}

export function openEmbeddedDatabase(home: string, closers: Closers): Promise<Connection> {
  return openDataDirectory(embeddedDataDirectory(home), 'migrated', closers);
}

export async function openDataDirectory(
  dataDir: string,
  template: Template,
  closers: Closers,
): Promise<Connection> {
  const postgres = closers.add(await openEmbeddedPostgres(dataDir, template));
  const { driverOptions } = postgres;
  return closers.add(
    await Connection.open({
      driverOptions,
      migrations,
      keepsPlans: true,
      afterCommit: () => postgres.maintain(),
    }),
  );
}

export async function requireMigrated(connection: Connection): Promise<void> {
  if ((await connection.pendingMigrations()).length > 0)
    throw new Problem(500, 'not-migrated', 'The database is not up to date. Run "weir migrate" first.');
}

export async function openClusterDatabase(closers: Closers): Promise<Connection> {
  const options = serverOptions(requiredSetting('WEIR_DATABASE_URL'));
  try {
    return closers.add(await Connection.open({ ...options, migrations }));
  } catch (error) {
    throw new Problem(
      503,
      'database-unavailable',
      `Weir cannot connect to WEIR_DATABASE_URL: ${messageOf(error)}.`,
    );
  }
}
