import { Injectable } from '@nestjs/common';
import { CONTROLS } from '../../contracts/controls';
import { byteaArray, hasLapsed, type Transaction } from '../../platform/database';
import { Problem } from '../../contracts/problems';
import { DataKey } from '../../platform/sealing';
import type { KeyedRequest } from './keyed-request';

const TABLE = 'capture.agentenv_protocol_idempotency';
const REPLY = 'idempotent reply';
const KEPT = `interval '${CONTROLS.protocol_idempotency.expiry.days} days'`;
export const CLAIM_MS = 15_000;
const CLAIMED = `interval '${CLAIM_MS} milliseconds'`;
const OWN_CLAIM = 'workspace_id = tenancy.tenant() AND actor_key = $1 AND key = $2 AND claim = $3';
const IS_OVER = `CASE WHEN known.claim IS NULL THEN known.expires_at <= now() ELSE ${hasLapsed('known.expires_at', CLAIM_MS)} END`;
const UNLESS_LIVE = `
  ON CONFLICT (workspace_id, actor_key, key) DO UPDATE
  SET request = excluded.request, claim = excluded.claim, sealed_reply = excluded.sealed_reply,
    may_hold_text = excluded.may_hold_text, expires_at = excluded.expires_at
  WHERE ${IS_OVER} RETURNING key`;

/** The first request that used a key. `reply` is unset while that request is under way. */
export interface FirstUse {
  request: string;
  reply?: unknown;
}

/** Another request has committed one of the keys. Roll back, and look again. */
export class KeyTaken extends Problem {
  constructor() {
    super(
      503,
      'idempotency-key-busy',
      'Another request was using this Idempotency-Key. Send this one again.',
    );
  }
}

/** The saved reply, if this is the same request again. Throws if the key was used for another. */
export function replyAgain({ request }: KeyedRequest, first: FirstUse): unknown {
  if (first.request === request) return first.reply;
  const message = 'This Idempotency-Key was used for a different request. Give each new request a new key.';
  throw new Problem(422, 'idempotency-key-reused', message);
}

function noteOf(keyed: KeyedRequest): KeyedRequest {
  return { ...keyed, key: `${keyed.key} note` };
}

@Injectable()
export class IdempotencyRecords {
  constructor(private readonly dataKey: DataKey) {}

  /** By `key`. */
  async find(tx: Transaction, requests: KeyedRequest[]): Promise<Map<string, FirstUse>> {
    if (requests.length === 0) return new Map();
    const found = await tx.query<{ key: string; request: string; sealed_reply: Buffer | null }>(
      `SELECT key, request, sealed_reply FROM unnest($1::text[], $2::text[]) AS wanted (actor, wanted_key),
       LATERAL (SELECT * FROM ${TABLE} WHERE workspace_id = tenancy.tenant() AND actor_key = actor AND key = wanted_key
                LIMIT 1) AS known
       WHERE NOT ${IS_OVER}`,
      [requests.map(({ actorKey }) => actorKey), requests.map(({ key }) => key)],
    );
    return new Map(
      found.map(({ key, request, sealed_reply }) => [
        key,
        {
          request,
          reply: sealed_reply ? this.dataKey.unsealJson(tx.workspaceId, REPLY, sealed_reply) : undefined,
        },
      ]),
    );
  }

  /** Call it in the transaction that does the work, so that both commit. The replies must hold no tenant text. */
  async save(tx: Transaction, answered: (KeyedRequest & { reply: unknown })[]): Promise<void> {
    if (answered.length === 0) return;
    const saved = await tx.query(
      // Always inserts in key order, so that two transactions cannot deadlock.
      `INSERT INTO ${TABLE} AS known (actor_key, key, request, sealed_reply, may_hold_text, expires_at)
       SELECT *, false, now() + ${KEPT} FROM unnest($1::text[], $2::text[], $3::text[], $4::bytea[]) ORDER BY 2
       ${UNLESS_LIVE}`,
      [
        answered.map(({ actorKey }) => actorKey),
        answered.map(({ key }) => key),
        answered.map(({ request }) => request),
        byteaArray(answered.map(({ reply }) => this.dataKey.sealJson(tx.workspaceId, REPLY, reply))),
      ],
    );
    if (saved.length < answered.length) throw new KeyTaken();
  }

  /** Keeps repeats waiting while the work is under way. The claim lapses unless it is renewed. */
  async claim(tx: Transaction, { actorKey, key, request }: KeyedRequest, claim: string): Promise<boolean> {
    const claimed = await tx.query(
      `INSERT INTO ${TABLE} AS known (actor_key, key, claim, request, may_hold_text, expires_at)
       VALUES ($1, $2, $3, $4, false, now() + ${CLAIMED}) ${UNLESS_LIVE}`,
      [actorKey, key, claim, request],
    );
    return claimed.length > 0;
  }

  async renew(tx: Transaction, { actorKey, key }: KeyedRequest, claim: string): Promise<boolean> {
    const sql = `UPDATE ${TABLE} SET expires_at = now() + ${CLAIMED} WHERE ${OWN_CLAIM} RETURNING key`;
    return (await tx.query(sql, [actorKey, key, claim])).length > 0;
  }

  async release(tx: Transaction, { actorKey, key }: KeyedRequest, claim: string): Promise<void> {
    await tx.query(`DELETE FROM ${TABLE} WHERE ${OWN_CLAIM}`, [actorKey, key, claim]);
  }

  async settle(
    tx: Transaction,
    { actorKey, key }: KeyedRequest,
    claim: string,
    reply: unknown,
  ): Promise<boolean> {
    const settled = await tx.query(
      `UPDATE ${TABLE} SET claim = NULL, sealed_reply = $4, may_hold_text = true, expires_at = now() + ${KEPT}
       WHERE ${OWN_CLAIM} RETURNING key`,
      [actorKey, key, claim, this.dataKey.sealJson(tx.workspaceId, REPLY, reply ?? null)],
    );
    return settled.length > 0;
  }

  /** A note is a record of its own, which outlives the claim. */
  async note(tx: Transaction, keyed: KeyedRequest, claim: string, note: unknown): Promise<void> {
    if (!(await this.renew(tx, keyed, claim))) throw new KeyTaken();
    const { actorKey, key } = noteOf(keyed);
    await tx.query(
      `DELETE FROM ${TABLE} WHERE workspace_id = tenancy.tenant() AND actor_key = $1 AND key = $2`,
      [actorKey, key],
    );
    await this.save(tx, [{ ...noteOf(keyed), reply: note }]);
  }

  async noted(tx: Transaction, keyed: KeyedRequest): Promise<unknown> {
    const [first] = (await this.find(tx, [noteOf(keyed)])).values();
    return first && replyAgain(keyed, first);
  }
}
