import { timingSafeEqual } from 'node:crypto';
import type { Grant, Role } from '../../contracts/api';
import type { Database, Transaction } from '../../platform/database';
import { Problem } from '../../contracts/problems';
import type { Access } from '../../contracts/routes';
import type { Settings } from '../../platform/settings';
import { ERASED_ACTOR, hashToken, workspaceIdOf } from './token';
import { HOME_WORKSPACE, type Workspace } from '../../contracts/workspace';
import { findWorkspace } from './workspace-directory';

/** The `Idempotency-Key` that a request has claimed. Both methods fail if another attempt has taken it over. */
export interface HeldKey {
  /** What an earlier attempt gave to `note`. */
  noted?: unknown;
  /** Call it in the transaction of the request's write, so that neither commits alone. */
  commit(tx: Transaction, reply: unknown): Promise<void>;
  /** Saves progress for work that spans transactions, so that a retry can join it. It must hold no tenant text. */
  note(tx: Transaction, note: unknown): Promise<void>;
}

export interface Caller {
  workspace: Workspace;
  role: Role | 'operator' | 'sign-in';
  actor: string;
  credentials: Grant[];
  isSignIn?: boolean;
  /** If the request has an `Idempotency-Key` that its route does not save itself. */
  key?: HeldKey;
}

export function mayAccess({ role, credentials }: Caller, access: Access): boolean {
  if (access === 'proxy' && credentials.length > 0) return true;
  if (access === 'ingest or read' && (role === 'ingest' || role === 'read')) return true;
  return role === access || role === 'operator' || (role === 'admin' && access !== 'operator');
}

/** Reads the token table directly, so that a revocation holds at once and `status` works while policy is down. */
export async function authenticate(
  database: Database,
  settings: Settings,
  token: string,
  workspaceName: string | undefined,
): Promise<Caller> {
  if (operatorTokens(settings).some((own) => timingSafeEqual(hashToken(token), hashToken(own)))) {
    const workspace = await findWorkspace(database, workspaceName ?? HOME_WORKSPACE);
    if (!workspace) throw noSuchWorkspace();
    return { workspace, role: 'operator', actor: settings.operatorName, credentials: [] };
  }
  const caller = await findHolder(database, settings, token);
  if (!caller) throw unauthenticated();
  if (workspaceName !== undefined && workspaceName !== caller.workspace.name) throw noSuchWorkspace();
  return caller;
}

function operatorTokens({ operatorToken, spareOperatorToken }: Settings): string[] {
  return spareOperatorToken === undefined ? [operatorToken] : [operatorToken, spareOperatorToken];
}

/** The parent id of an operator's sign-in. Salted by the sign-in, so that a dump cannot be used to guess tokens. */
export function operatorParent(operatorToken: string, signIn: string): string {
  return `operator ${hashToken(`${operatorToken} ${signIn}`).toString('hex')}`;
}

/** One for each token that the operator has now. */
export function operatorParents(settings: Settings, signIn: string): string[] {
  return operatorTokens(settings).map((own) => operatorParent(own, signIn));
}

async function findHolder(
  database: Database,
  settings: Settings,
  token: string,
): Promise<Caller | undefined> {
  const workspaceId = workspaceIdOf(token);
  if (!workspaceId) return undefined;
  const [found] = await database.query<Caller>(
    workspaceId,
    `WITH token AS (
       SELECT id, role, actor, credentials, sign_in_role FROM tenancy.tokens
       WHERE workspace_id = tenancy.tenant() AND hash = $1 AND revoked_at IS NULL AND coalesce(expires_at > now(), true)
         AND (sign_in_role IS NULL OR parent_id NOT LIKE 'operator %' OR parent_id = ANY($2))
         AND EXISTS (SELECT FROM tenancy.workspaces WHERE id = tenancy.tenant() AND erased_at IS NULL)
     ), used AS (
       UPDATE tenancy.tokens SET last_used_at = now()
       WHERE workspace_id = tenancy.tenant() AND id IN (SELECT id FROM token)
         AND coalesce(last_used_at < now() - interval '1 minute', true)
     )
     SELECT role, actor, credentials, sign_in_role IS NOT NULL AS "isSignIn",
       json_build_object('id', workspaces.id, 'name', name, 'partitions', partitions, 'quotas', quotas) AS workspace
     FROM token, tenancy.workspaces WHERE workspaces.id = tenancy.tenant()`,
    [hashToken(token), operatorParents(settings, token)],
  );
  return found?.actor === ERASED_ACTOR ? undefined : found;
}

export function unauthenticated(): Problem {
  return new Problem(
    401,
    'unauthenticated',
    'The token is missing, unknown, expired or revoked. Send a valid one.',
  );
}

export function noSuchWorkspace(): Problem {
  return new Problem(
    404,
    'workspace-not-found',
    'There is no such workspace. Check the name, or leave it out.',
  );
}
