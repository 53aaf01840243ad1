import { join } from 'node:path';
import { type HeldSink, holdIfRestored } from '@weir/exporter';
import { type Connection, Database, NO_WORKSPACE } from '@weir/shared/platform/database';
import {
  checkDataKey,
  DataKeyRewrap,
  enrolDataKey,
  keepKeyInUse,
  type Rewrapped,
} from '@weir/shared/tenancy/keyring';
import type { ServiceName } from '@weir/shared/contracts/routes';
import type { DataKey } from '@weir/shared/platform/sealing';
import { admitBackupRole, createRoles } from './backup-roles';
import { Closers } from './closers';
import { embeddedDataDirectory, openClusterDatabase, requireMigrated } from './databases';
import { explainHomeFailure } from './home/home-problems';
import { checkHome, type OpenHome, openHome } from './home/open-home';
import { SafeguardFiles } from './home/safeguard-files';
import { clusterDataKey, homeKeys, renewHomeDataKey } from './master-keys';

interface Start {
  connection: Connection;
  services: readonly ServiceName[];
  dataKey?: DataKey;
  /** In embedded mode. */
  home?: string;
}

/** Before the services start: refuses a wrong data key, and holds the sinks of a restored database. */
export async function checkStore(
  { connection, services, dataKey, home }: Start,
  closers: Closers,
): Promise<void> {
  if (dataKey) {
    const database = new Database(
      connection,
      services.find((service) => service !== 'vault')!,
    );
    await database.transaction(NO_WORKSPACE, (tx) => enrolDataKey(tx, dataKey));
    if (home === undefined) closers.add(keepKeyInUse(database, dataKey));
  }
  if (services.includes('exporter')) await holdSinks(connection, home, false);
}

export function prepareBackup(): Promise<void> {
  return withMigrated(undefined, admitBackupRole);
}

export function prepareRestore(): Promise<string[]> {
  return withDatabase(undefined, createRoles);
}

export function markRestored(home: string | undefined): Promise<HeldSink[]> {
  return withMigrated(home, (connection) => holdSinks(connection, home, true));
}

export function rewrapDataKey(home: string | undefined): Promise<Rewrapped & { isNewKey: boolean }> {
  return withMigrated(home, async (connection) => {
    const database = new Database(connection, 'capture');
    const given = home === undefined ? clusterDataKey() : homeKeys(home).dataKey;
    // Before a home's file is written.
    await database.transaction(NO_WORKSPACE, (tx) => checkDataKey(tx, given));
    const renewal = home === undefined ? undefined : renewHomeDataKey(home);
    const dataKey = renewal?.dataKey ?? given;
    // Before the database stops asking for the old key.
    if (home !== undefined) new SafeguardFiles(home, dataKey).rewrap();
    const rewrap = new DataKeyRewrap(database, dataKey);
    const report = await rewrap.run({ isAlone: home !== undefined });
    renewal?.retireOthers();
    return { ...report, isNewKey: renewal !== undefined };
  });
}

function holdSinks(connection: Connection, home: string | undefined, known: boolean): Promise<HeldSink[]> {
  const file = home && join(embeddedDataDirectory(home), 'PG_VERSION');
  return holdIfRestored(new Database(connection, 'exporter'), { file, known });
}

function withMigrated<Result>(
  home: string | undefined,
  work: (connection: Connection) => Promise<Result>,
): Promise<Result> {
  return withDatabase(home, async (connection, opened) => {
    if (opened) {
      await connection.migrate();
      await checkHome(home!, opened);
    }
    await requireMigrated(connection);
    return work(connection);
  });
}

/** The embedded database under `home`, whose lock the caller holds, or else the cluster's. */
export function withDatabase<Result>(
  home: string | undefined,
  work: (connection: Connection, opened?: OpenHome) => Promise<Result>,
): Promise<Result> {
  return Closers.around(async (closers) => {
    const opened = home === undefined ? undefined : await openHome(home, closers);
    const result = await work(opened?.connection ?? (await openClusterDatabase(closers)), opened);
    await closers.close();
    return result;
  }).catch((error: unknown) => {
    throw home === undefined ? error : explainHomeFailure(home, error);
  });
}
