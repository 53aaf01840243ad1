import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { ReplyOf } from '@weir/shared/contracts/api';
import { Database } from '@weir/shared/platform/database';
import { Problem } from '@weir/shared/contracts/problems';
import { Settings } from '@weir/shared/platform/settings';
import {
  type Caller,
  hashToken,
  newToken,
  operatorParent,
  operatorParents,
  unauthenticated,
} from '@weir/shared/tenancy/workspaces';
import { refuseSignIn, AccessTokens } from './tokens';

const CODE_LIFE = '2 minutes';
const SIGN_IN_LIFE = '12 hours';
const BY_HASH = 'workspace_id = tenancy.tenant() AND hash = $1 AND revoked_at IS NULL';

/** A code is redeemed once, for a token with no more rights and no longer life than the one that asked for it. */
@Injectable()
export class SignIns {
  constructor(
    private readonly database: Database,
    private readonly tokens: AccessTokens,
    private readonly settings: Settings,
  ) {}

  create(caller: Caller, token: string): Promise<ReplyOf<'createSignIn'>> {
    refuseSignIn(caller);
    const { workspace, role, actor } = caller;
    return this.database.transaction(workspace.id, async (tx) => {
      // The lock makes a revocation wait, so that it sees this sign-in too.
      const [parent] = await tx.query<{ id: string; expires_at: Date | null }>(
        `SELECT id, expires_at FROM tenancy.tokens WHERE ${BY_HASH} FOR SHARE`,
        [hashToken(token)],
      );
      if (!parent && role !== 'operator') throw unauthenticated();
      await tx.query(
        `DELETE FROM tenancy.tokens
         WHERE workspace_id = tenancy.tenant() AND sign_in_role IS NOT NULL AND expires_at < now()`,
      );
      const code = newToken(workspace.id);
      const [created] = await tx.query<{ expires_at: Date }>(
        `INSERT INTO tenancy.tokens (id, hash, role, actor, parent_id, sign_in_role, expires_at, sign_in_until)
         VALUES ($1, $2, 'sign-in', $3, $4, $5,
           least(now() + interval '${CODE_LIFE}', $6), least(now() + interval '${SIGN_IN_LIFE}', $6))
         RETURNING expires_at`,
        [
          randomBytes(8).toString('hex'),
          hashToken(code),
          actor,
          parent?.id ?? operatorParent(token, code),
          role === 'read' ? 'read' : 'admin',
          parent?.expires_at ?? null,
        ],
      );
      return { code, expiresAt: created!.expires_at.toISOString() };
    });
  }

  async redeem({ workspace, role, actor }: Caller, code: string): Promise<ReplyOf<'redeemSignIn'>> {
    if (role !== 'sign-in') {
      throw new Problem(400, 'invalid-request', "Send a sign-in's code as the bearer token.");
    }
    const token = newToken(workspace.id);
    return this.database.transaction(workspace.id, async (tx) => {
      const [redeemed] = await tx.query<{ id: string; role: string; expires_at: Date }>(
        `UPDATE tenancy.tokens SET hash = $2, role = sign_in_role, expires_at = sign_in_until,
           parent_id = coalesce(($4::text[])[array_position($3::text[], parent_id)], parent_id)
         WHERE ${BY_HASH} RETURNING id, role, expires_at`,
        [
          hashToken(code),
          hashToken(token),
          operatorParents(this.settings, code),
          operatorParents(this.settings, token),
        ],
      );
      if (!redeemed) throw unauthenticated();
      await this.tokens.record(tx, { type: 'token-created', id: redeemed.id, role: redeemed.role, actor });
      return { token, expiresAt: redeemed.expires_at.toISOString() };
    });
  }

  async end(caller: Caller, token: string): Promise<ReplyOf<'endSignIn'>> {
    const [signIn] = await this.database.query<{ id: string }>(
      caller.workspace.id,
      `SELECT id FROM tenancy.tokens WHERE ${BY_HASH} AND sign_in_role IS NOT NULL`,
      [hashToken(token)],
    );
    if (signIn) await this.tokens.revoke(caller, signIn.id);
    return { ended: signIn !== undefined };
  }
}
