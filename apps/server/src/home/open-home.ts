import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Connection, Database, NO_WORKSPACE } from '@weir/shared/platform/database';
import { checkDataKey } from '@weir/shared/tenancy/keyring';
import { report } from '@weir/shared/platform/logging';
import { hasDatabase } from '@weir/shared/platform/pglite';
import { SAFEGUARD_PARTS } from '@weir/shared/contracts/safeguards';
import { DATABASE, hasMark, markIfNew, SAFEGUARDS, setMark } from '@weir/shared/platform/home';
import type { Closers } from '../closers';
import { openEmbeddedDatabase } from '../databases';
import { homeKeys, type Keys, usableHomeKeys } from '../master-keys';
import { databaseLost, databaseReplaced } from './home-problems';
import { correctDataKey } from './correct-key';
import { SafeguardFiles } from './safeguard-files';
import { setAside } from './set-aside';

export interface OpenHome {
  keys: Required<Keys>;
  safeguards: SafeguardFiles;
  connection: Connection;
}

/** Opens a home whose lock the caller holds. It never makes a database in the place of one that was lost. */
export async function openHome(home: string, closers: Closers): Promise<OpenHome> {
  markIfNew(home);
  const { keys, safeguards } = readHome(home);
  const isRebuilding = hasMark(home, 'rebuilding');
  if (isRebuilding) safeguards.adoptRoot();
  else if (!hasDatabase(join(home, DATABASE)) && !isFirstStart(home, safeguards))
    throw databaseLost(home, safeguards);
  return { keys, safeguards, connection: await openEmbeddedDatabase(home, closers) };
}

export function readHome(home: string): Omit<OpenHome, 'connection'> {
  const read = (): Omit<OpenHome, 'connection'> => {
    const keys = homeKeys(home);
    return { keys, safeguards: new SafeguardFiles(home, keys.dataKey) };
  };
  const found = usableHomeKeys(home, 'data') && read();
  if (found && !found.safeguards.isForeign) return found;
  if (correctDataKey(home))
    tell(`${join(home, 'data.key')} had one wrong character, which has been put right.`);
  return read();
}

/** For a migrated database. Refuses one that is not this home's, and notes damage to the safeguards. */
export async function checkHome(home: string, { keys, safeguards, connection }: OpenHome): Promise<void> {
  const own = await new Database(connection, 'policy').transaction(NO_WORKSPACE, async (tx) => {
    // A wrong key would pass for damage to every file.
    if (safeguards.isForeign) await checkDataKey(tx, keys.dataKey);
    return tx.query<{ id: string }>('SELECT id FROM tenancy.workspaces');
  });
  if (hasMark(home, 'rebuilding')) return;
  const part = SAFEGUARD_PARTS.find((one) => !safeguards.lacking.includes(one));
  const kept = part ? Object.keys(safeguards.read(part)) : [];
  if (kept.length > 0 && !own.some(({ id }) => kept.includes(id))) throw databaseReplaced(home, safeguards);

  if (safeguards.isForeign) {
    // It may be later than the database, so the sinks are held, and the files are left for whoever has their key.
    safeguards.setRestoring(true);
    const aside = setAside(home, [SAFEGUARDS]);
    tell(`The data key opens nothing in ${safeguards.folder}. That is now in ${aside}, and sinks are held.`);
  } else if (existsSync(safeguards.folder) && !hasMark(home, 'first-start')) {
    for (const lacking of safeguards.lacking)
      tell(
        `${join(safeguards.folder, lacking)} is missing or damaged. It is written again from the database.`,
      );
  }
}

/** Once the services have started, and so have brought the safeguards and the database into step. */
export function settleHome(home: string): void {
  setMark(home, 'first-start', false);
  setMark(home, 'rebuilding', false);
}

function tell(text: string): void {
  report('safeguards-damaged', {}, text);
}

/** 0.1.0 left no mark, but did leave the draft of the database that it was making. */
function isFirstStart(home: string, safeguards: SafeguardFiles): boolean {
  if (existsSync(safeguards.folder)) return false;
  const hasDraft = existsSync(join(home, `${DATABASE}.new`)) && !existsSync(join(home, 'last-import'));
  if (hasDraft) setMark(home, 'first-start', true);
  return hasMark(home, 'first-start');
}
