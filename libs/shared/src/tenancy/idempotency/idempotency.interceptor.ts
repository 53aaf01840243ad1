import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  type CallHandler,
  type ExecutionContext,
  Injectable,
  type NestInterceptor,
  SetMetadata,
} from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import { from, lastValueFrom, type Observable } from 'rxjs';
import { BackgroundTask } from '../../platform/tasks';
import { Connection, Database, type Transaction } from '../../platform/database';
import { type AdmittedRequest, ROUTE_NAME } from '../admission';
import { type RouteName, ROUTES, takesIdempotencyKey } from '../../contracts/routes';
import { DataKey } from '../../platform/sealing';
import type { HeldKey } from '../workspaces';
import { CLAIM_MS, IdempotencyRecords, KeyTaken, replyAgain } from './idempotency-records';
import { bodyHash, type KeyedRequest, keyOf } from './keyed-request';

const SAVES_OWN_KEY = 'weir:saves-own-key';
const RENEW_MS = CLAIM_MS / 3;
const POLL_MS = 100;

type Transact = <Result>(work: (tx: Transaction) => Promise<Result>) => Promise<Result>;

/** Marks a route that saves its idempotency record itself, in the transaction of its write. */
export const SavesOwnKey = (): MethodDecorator => SetMetadata(SAVES_OWN_KEY, true);

/**
 * Handles `Idempotency-Key` for every other POST: one request claims the key, and repeats wait for its reply. A route
 * commits the reply with its write, through `caller.key`, unless repeating the write is harmless.
 */
@Injectable()
export class IdempotencyInterceptor implements NestInterceptor {
  private readonly records: IdempotencyRecords;

  constructor(
    private readonly reflector: Reflector,
    private readonly connection: Connection,
    private readonly dataKey: DataKey,
  ) {
    this.records = new IdempotencyRecords(dataKey);
  }

  intercept(context: ExecutionContext, next: CallHandler): Observable<unknown> {
    const handler = context.getHandler();
    const name = this.reflector.get<RouteName | undefined>(ROUTE_NAME, handler);
    if (!name || !takesIdempotencyKey(ROUTES[name]) || this.reflector.get(SAVES_OWN_KEY, handler))
      return next.handle();

    const request = context.switchToHttp().getRequest<AdmittedRequest>();
    const keyed = keyOf(request, this.dataKey)?.(bodyHash(request.json!));
    if (!keyed) return next.handle();
    const database = new Database(this.connection, ROUTES[name].service);
    const transact: Transact = (work) => database.transaction(request.caller.workspace.id, work);
    return from(
      this.once(transact, keyed, (key) => {
        request.caller = { ...request.caller, key };
        return lastValueFrom(next.handle());
      }),
    );
  }

  private async once(
    transact: Transact,
    keyed: KeyedRequest,
    work: (key: HeldKey) => Promise<unknown>,
  ): Promise<unknown> {
    const claim = randomUUID();
    while (!(await transact((tx) => this.records.claim(tx, keyed, claim)))) {
      const first = (await transact((tx) => this.records.find(tx, [keyed]))).get(keyed.key);
      const reply = first && replyAgain(keyed, first);
      if (reply !== undefined) return reply;
      await sleep(POLL_MS);
    }

    const renewing = new BackgroundTask(
      'idempotency',
      async () => void (await transact((tx) => this.records.renew(tx, keyed, claim))),
      RENEW_MS,
    );
    renewing.wakeIn(RENEW_MS);
    try {
      const reply = await work({
        noted: await transact((tx) => this.records.noted(tx, keyed)),
        note: (tx, note) => this.records.note(tx, keyed, claim, note),
        commit: async (tx, reply) => {
          if (!(await this.records.settle(tx, keyed, claim, reply))) throw new KeyTaken();
        },
      });
      // This does nothing if the route has committed the key.
      await transact((tx) => this.records.settle(tx, keyed, claim, reply));
      return reply;
    } catch (error) {
      // A refusal is not kept, so the key can be tried again. A claim that cannot be released lapses.
      await transact((tx) => this.records.release(tx, keyed, claim)).catch(() => undefined);
      throw error;
    } finally {
      await renewing.stop();
    }
  }
}
