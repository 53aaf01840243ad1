import { type Database, isUuid, NO_WORKSPACE } from '../../platform/database';
import { HOME_WORKSPACE, type Workspace } from '../../contracts/workspace';

const SELECT =
  'SELECT id, name, partitions, quotas, created_at AS "createdAt", dedicated_at AS "dedicatedAt" FROM tenancy.workspaces';

export interface ListedWorkspace extends Workspace {
  createdAt: Date;
  /** When the workspace was given exporters of its own. */
  dedicatedAt: Date | null;
}

export function listWorkspaces(database: Database): Promise<ListedWorkspace[]> {
  return database.query(NO_WORKSPACE, `${SELECT} WHERE erased_at IS NULL ORDER BY name`);
}

export async function findWorkspaceById(
  database: Database,
  id: string,
): Promise<ListedWorkspace | undefined> {
  if (!isUuid(id)) return undefined;
  const sql = `${SELECT} WHERE id = $1 AND erased_at IS NULL`;
  return (await database.query<ListedWorkspace>(NO_WORKSPACE, sql, [id]))[0];
}

/** Runs a counting query as each workspace, in one round trip. The result is keyed by workspace id. */
export async function countInEach(
  database: Database,
  workspaces: Workspace[],
  sql: string,
): Promise<Map<string, number>> {
  const found = await database.query<{ id: string; count: number }>(
    NO_WORKSPACE,
    'SELECT id, count FROM tenancy.count_in_each($1, $2)',
    [workspaces.map(({ id }) => id), sql],
  );
  return new Map(found.map(({ id, count }) => [id, count]));
}

/** The home workspace is found during its erasure too, because the operator's requests are made in it. */
export async function findWorkspace(database: Database, name: string): Promise<Workspace | undefined> {
  const sql = `${SELECT} WHERE name = $1 AND (erased_at IS NULL OR name = '${HOME_WORKSPACE}')`;
  return (await database.query<Workspace>(NO_WORKSPACE, sql, [name]))[0];
}
