import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { Grant, InputOf, ReplyOf, TokenInfo } from '@weir/shared/contracts/api';
import { Database, type Transaction } from '@weir/shared/platform/database';
import { EventStore } from '@weir/shared/platform/events';
import { Problem } from '@weir/shared/contracts/problems';
import { type Caller, ERASED_ACTOR, hashToken, newToken } from '@weir/shared/tenancy/workspaces';
import { Questions } from '@weir/shared/platform/questions';
import { DESCRIBE_CREDENTIAL } from '@weir/shared/contracts/questions';

type TokenEvent = { type: 'token-created' | 'token-revoked'; id: string; role?: string; actor: string };
type TokenRow = Pick<TokenInfo, 'id' | 'role' | 'actor' | 'credentials'> &
  Record<'created_at' | 'expires_at' | 'last_used_at' | 'revoked_at', Date | null> & {
    sign_in_role: string | null;
  };

const STREAM = 'tokens';
const COLUMNS =
  'id, role, actor, credentials, created_at, expires_at, last_used_at, revoked_at, sign_in_role';

/** Tokens are a plain table of hashes. The events are their audit trail. */
@Injectable()
export class AccessTokens {
  private readonly events = new EventStore<TokenEvent>('policy');

  constructor(
    private readonly database: Database,
    private readonly questions: Questions<typeof DESCRIBE_CREDENTIAL>,
  ) {}

  async create(caller: Caller, request: InputOf<'createToken'>): Promise<ReplyOf<'createToken'>> {
    refuseSignIn(caller);
    const { workspace, actor } = caller;
    if (request.expiresAt !== undefined && Date.parse(request.expiresAt) <= Date.now()) {
      throw new Problem(
        400,
        'invalid-expiry',
        'That token would have expired already. Give a time in the future.',
      );
    }
    if (request.actor === ERASED_ACTOR)
      throw new Problem(
        400,
        'invalid-request',
        `${ERASED_ACTOR} stands for erased actors. Choose another name.`,
      );
    const grants: Grant[] = [];
    for (const name of new Set(request.credentials))
      grants.push({
        id: (await this.questions.ask(DESCRIBE_CREDENTIAL, { workspaceId: workspace.id, name })).id,
        name,
      });
    if (request.role === 'proxy' && grants.length === 0)
      throw new Problem(
        400,
        'invalid-request',
        'A proxy token can do nothing without a credential. Grant it one.',
      );
    return this.database.transaction(workspace.id, (tx) => this.issue(tx, request, actor, grants));
  }

  async issue(
    tx: Transaction,
    request: InputOf<'createToken'>,
    issuer: string,
    grants: Grant[] = [],
  ): Promise<ReplyOf<'createToken'>> {
    const token = newToken(tx.workspaceId);
    const id = randomBytes(8).toString('hex');
    const [row] = await tx.query<TokenRow>(
      `INSERT INTO tenancy.tokens (id, hash, role, actor, expires_at, credentials)
       VALUES ($1, $2, $3, $4, $5, $6) RETURNING ${COLUMNS}`,
      [
        id,
        hashToken(token),
        request.role,
        request.actor ?? request.role,
        request.expiresAt ?? null,
        JSON.stringify(grants),
      ],
    );
    await this.record(tx, { type: 'token-created', id, role: request.role, actor: issuer });
    return { token, ...infoOf(row!) };
  }

  async record(tx: Transaction, event: TokenEvent): Promise<void> {
    await this.events.append(tx, STREAM, [event]);
  }

  async list({ workspace }: Caller): Promise<TokenInfo[]> {
    const sql = `SELECT ${COLUMNS} FROM tenancy.tokens
      WHERE workspace_id = tenancy.tenant() AND role <> 'sign-in' ORDER BY created_at`;
    return (await this.database.query<TokenRow>(workspace.id, sql)).map(infoOf);
  }

  revoke({ workspace, actor }: Caller, id: string): Promise<TokenInfo> {
    return this.database.transaction(workspace.id, async (tx) => {
      const [row] = await tx.query<TokenRow>(
        `UPDATE tenancy.tokens SET revoked_at = coalesce(revoked_at, now())
         WHERE workspace_id = tenancy.tenant() AND id = $1 RETURNING ${COLUMNS}`,
        [id],
      );
      if (!row)
        throw new Problem(404, 'token-not-found', 'There is no token with that id. See "weir token list".');
      await tx.query(
        `UPDATE tenancy.tokens SET revoked_at = now()
         WHERE workspace_id = tenancy.tenant() AND parent_id = $1 AND revoked_at IS NULL`,
        [id],
      );
      await this.record(tx, { type: 'token-revoked', id, actor });
      return infoOf(row);
    });
  }
}

/** A token made by a sign-in would outlive both the sign-in and its parent token. */
export function refuseSignIn({ isSignIn }: Caller): void {
  if (isSignIn)
    throw new Problem(
      403,
      'forbidden',
      'A sign-in cannot make a token or another sign-in. Use a token of your own.',
    );
}

function infoOf({
  created_at,
  expires_at,
  last_used_at,
  revoked_at,
  sign_in_role,
  ...token
}: TokenRow): TokenInfo {
  return {
    ...token,
    createdAt: created_at!.toISOString(),
    expiresAt: expires_at?.toISOString() ?? null,
    lastUsedAt: last_used_at?.toISOString() ?? null,
    revokedAt: revoked_at?.toISOString() ?? null,
    ...(sign_in_role !== null && { isSignIn: true }),
  };
}
