import { Injectable } from '@nestjs/common';
import type { ErasureRecord } from '@weir/shared/contracts/api';
import { MINE, type Transaction } from '@weir/shared/platform/database';
import { Problem } from '@weir/shared/contracts/problems';
import { Settings } from '@weir/shared/platform/settings';
import { type Caller, ERASED_ACTOR } from '@weir/shared/tenancy/workspaces';
import { AccessTokens } from '../tokens/tokens';

export type TokenLoss = Pick<ErasureRecord, 'revoked' | 'leavesNoAdmin' | 'isOperator'>;

const LIVE = `
  SELECT id, coalesce(sign_in_role, role) AS role, sign_in_role IS NOT NULL AS "isSignIn", actor = $1 AS "isTheirs"
  FROM tenancy.tokens WHERE ${MINE} AND revoked_at IS NULL AND coalesce(expires_at > now(), true) ORDER BY created_at, id`;

/** What the erasure of an actor does to their tokens and sign-ins. */
@Injectable()
export class ActorTokens {
  constructor(
    private readonly tokens: AccessTokens,
    private readonly settings: Settings,
  ) {}

  async survey(tx: Transaction, actor: string): Promise<TokenLoss> {
    const live = await tx.query<{ id: string; role: string; isSignIn: boolean; isTheirs: boolean }>(LIVE, [
      actor,
    ]);
    const revoked = live
      .filter(({ isTheirs }) => isTheirs)
      .map(({ id, role, isSignIn }) => ({ id, role, isSignIn }));
    const admins = live.filter(({ role, isSignIn }) => role === 'admin' && !isSignIn);
    return {
      revoked: revoked.length > 0 ? revoked : undefined,
      leavesNoAdmin: (admins.length > 0 && admins.every(({ isTheirs }) => isTheirs)) || undefined,
      isOperator: actor === this.settings.operatorName || undefined,
    };
  }

  /** Only the operator may revoke the last admin token. Anyone else would be locked out, even from the record. */
  async revokeAs(tx: Transaction, caller: Caller, actor: string): Promise<TokenLoss> {
    const loss = await this.revoke(tx, actor, caller.actor);
    // If the actor has the only admin tokens, a caller with another name must be the operator's sign-in.
    if (!loss.leavesNoAdmin || caller.role === 'operator' || caller.actor !== actor) return loss;
    throw new Problem(
      409,
      'last-admin-token',
      "Nothing was erased, because that would revoke the workspace's last admin token. First make one for " +
        'someone else, with "weir token create --role admin --actor NAME", or ask the operator to erase.',
    );
  }

  /** Also revokes tokens made since the erasure began, so that no live token has a hidden owner. */
  async hideOwner(tx: Transaction, actor: string): Promise<TokenLoss> {
    const loss = await this.revoke(tx, actor, ERASED_ACTOR);
    await tx.query(
      `UPDATE tenancy.tokens SET actor = $2, revoked_at = coalesce(revoked_at, now()) WHERE ${MINE} AND actor = $1`,
      [actor, ERASED_ACTOR],
    );
    return loss;
  }

  private async revoke(tx: Transaction, actor: string, by: string): Promise<TokenLoss> {
    const loss = await this.survey(tx, actor);
    const ids = (loss.revoked ?? []).map(({ id }) => id);
    await tx.query(`UPDATE tenancy.tokens SET revoked_at = now() WHERE ${MINE} AND id = ANY($1)`, [ids]);
    for (const id of ids) await this.tokens.record(tx, { type: 'token-revoked', id, actor: by });
    return loss;
  }
}
