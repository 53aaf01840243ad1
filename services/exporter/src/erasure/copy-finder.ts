import { Injectable } from '@nestjs/common';
import type { Receipt } from '@weir/shared/contracts/api';
import { Database, MINE, type Transaction } from '@weir/shared/platform/database';
import type { Copies, MatchedRows, Matches } from '@weir/shared/contracts/questions';
import { partitionsOf, type Workspace } from '@weir/shared/contracts/workspace';
import { segmentIdsOf, sessionsOfSegments } from '@weir/shared/store/tables';
import { afterRepairs } from '../repair/repaired-copies';
import { FoundRows } from '../restore/found-rows';
import { deliveriesHolding } from './holders';
import { readLanes } from './lane-records';

type Unconfirmed = NonNullable<Copies['unconfirmed']>;

/** Finds the deliveries that hold rows which are about to be erased. */
@Injectable()
export class CopyFinder {
  constructor(
    private readonly database: Database,
    private readonly found: FoundRows,
  ) {}

  find(workspace: Workspace, { cuts, runs, gone = [] }: Matches & { gone?: string[] }): Promise<Copies> {
    return this.database.transaction(workspace.id, async (tx) => {
      // All the rows of a run have one scope.
      const ofRuns = (await segmentIdsOf(tx, runs)).map((id): MatchedRows => ({ ...id, scopes: [0] }));
      const all = [...cuts, ...ofRuns].sort((one, other) => one.seq - other.seq);
      const { copies, unconfirmed } = await this.runExports(tx, [...runs, ...gone]);
      for (const partition of partitionsOf(workspace)) {
        const own = all.filter((cut) => cut.partition === partition);
        const lanes = await readLanes(tx, partition, own);
        for (const { deliveredAt, ...receipt } of lanes.flatMap((lane) => deliveriesHolding(lane, own))) {
          if (deliveredAt) copies.push({ ...receipt, deliveredAt });
          else unconfirmed.push(receipt);
        }
      }
      const found = await this.found.objectsWith(tx, [...(await sessionsOfSegments(tx, all)), ...gone]);
      return { copies: await afterRepairs(tx, [...copies, ...found]), unconfirmed };
    });
  }

  /** Every delivery that was begun and has no receipt. */
  async unconfirmed(workspace: Workspace): Promise<Unconfirmed> {
    const found = await this.database.query<{ receipt: Unconfirmed[number] }>(
      workspace.id,
      `SELECT pass -> 'receipt' AS receipt FROM exporter.intents WHERE ${MINE}
       UNION ALL SELECT export -> 'receipt' FROM exporter.run_intents WHERE ${MINE}`,
    );
    return found.map(({ receipt }) => receipt);
  }

  private async runExports(
    tx: Transaction,
    runs: string[],
  ): Promise<{ copies: Receipt[]; unconfirmed: Unconfirmed }> {
    const read = async (receipt: string, table: string): Promise<Receipt[]> => {
      const sql = `SELECT ${receipt} AS receipt FROM exporter.${table} WHERE ${MINE} AND session_key = ANY($1)`;
      return (await tx.query<{ receipt: Receipt }>(sql, [runs])).map((row) => row.receipt);
    };
    return {
      copies: await read('receipt', 'run_receipts'),
      unconfirmed: await read("export -> 'receipt'", 'run_intents'),
    };
  }
}
