import { statSync } from 'node:fs';
import { type Database, NO_WORKSPACE } from '@weir/shared/platform/database';
import { listWorkspaces } from '@weir/shared/tenancy/workspaces';
import { SinkStore } from '../sinks/sink-store';
import { holdSinks } from '../sinks/hold';

/**
 * A restored dump has other object ids, and its rows were written by another transaction than they say.
 * Replication, failover, VACUUM FULL and pg_upgrade keep all three, which is why the system identifier and
 * the timeline are left out.
 */
const PLACE = `concat_ws('/', (SELECT oid FROM pg_database WHERE datname = current_database()),
  'exporter.store_stamp'::regclass::oid)`;

/** Of a file that the database never changes. */
export interface FileStamp {
  inode: string;
  bornAt: string;
  changedAt: string;
}

export interface HeldSink {
  workspace: string;
  sink: string;
}

/**
 * No one difference shows a copy: `chmod` moves the time of change, and FAT and network drives give out new inodes.
 * Nor does a copy change all three: it can get the old inode, and on Windows it can keep the time of change.
 */
function isCopy(stamped: FileStamp, found: FileStamp): boolean {
  return (
    (['inode', 'bornAt', 'changedAt'] as const).filter((fact) => stamped[fact] !== found[fact]).length > 1
  );
}

function stampOf(path: string): FileStamp {
  const { ino, birthtimeNs, ctimeNs } = statSync(path, { bigint: true });
  return { inode: String(ino), bornAt: String(birthtimeNs), changedAt: String(ctimeNs) };
}

/**
 * Holds every sink if the database is not where it was stamped, or is `known` to have been restored.
 * The stamp is renewed last, so a crash half-way only holds them again.
 */
export async function holdIfRestored(
  database: Database,
  { file: path, known = false }: { file?: string; known?: boolean },
): Promise<HeldSink[]> {
  const file = path === undefined ? undefined : stampOf(path);
  const [stamp] = await database.query<{ isInPlace: boolean; file: FileStamp | null }>(
    NO_WORKSPACE,
    `SELECT place = ${PLACE} AND written_by = xmin::text AS "isInPlace", file
     FROM exporter.store_stamp WHERE workspace_id = tenancy.tenant()`,
  );
  const isCopied = Boolean(file && stamp?.file && isCopy(stamp.file, file));
  const isRestored = known || isCopied || stamp?.isInPlace === false;
  if (stamp && !isRestored) return [];

  const held = isRestored ? await holdAll(database) : [];
  await database.query(
    NO_WORKSPACE,
    `INSERT INTO exporter.store_stamp (id, place, written_by, file) VALUES (1, ${PLACE}, pg_current_xact_id()::xid::text, $1)
     ON CONFLICT (workspace_id, id) DO UPDATE SET place = excluded.place, written_by = excluded.written_by, file = excluded.file`,
    [file],
  );
  return held;
}

async function holdAll(database: Database): Promise<HeldSink[]> {
  const store = new SinkStore(database);
  const held: HeldSink[] = [];
  for (const workspace of await listWorkspaces(database)) {
    const { state } = await store.decide(workspace, (sinks) => holdSinks(sinks, new Date()));
    held.push(...state.live.map(({ name }) => ({ workspace: workspace.name, sink: name })));
  }
  return held;
}
