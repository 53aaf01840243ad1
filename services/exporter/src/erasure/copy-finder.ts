import { Injectable } from '@nestjs/common';
import type { Receipt } from '@weir/shared/api';
import { Database, type Transaction } from '@weir/shared/database';
import type { Copies, MatchedRows, Matches } from '@weir/shared/erasure';
import { partitionsOf, type Workspace } from '@weir/shared/tenancy';
import type { Pass } from '../ledger/pass';
import { FoundRows } from '../restore/found-rows';
import { holdersOf, intentsHolding } from './holders';

type Unconfirmed = NonNullable<Copies['unconfirmed']>;
type Recorded = Pass & { at?: string };

const MINE = 'workspace_id = tenancy.tenant()';

/** Passes whose range has one of the sorted sequence numbers, and then the intents, which have no time. */
const PASSES = `
  SELECT sink_id, event AS pass, event_seq FROM exporter.passes JOIN exporter.events USING (workspace_id)
  WHERE ${MINE} AND partition = $1 AND stream = concat_ws('-', 'passes', sink_id, partition) AND seq = event_seq
    AND width_bucket(through_seq, $2::bigint[]) > width_bucket(from_seq - 1, $2::bigint[])
  UNION ALL SELECT sink_id, pass, NULL FROM exporter.intents WHERE ${MINE} AND partition = $1
  ORDER BY event_seq`;

const SESSIONS = `
  SELECT DISTINCT session_key FROM unnest($1::int[], $2::bigint[]) AS cut (partition, seq)
  JOIN capture.segments USING (partition, seq) WHERE ${MINE}`;

/** Finds the deliveries that hold rows which are about to be erased. */
@Injectable()
export class CopyFinder {
  constructor(
    private readonly database: Database,
    private readonly found: FoundRows,
  ) {}

  find(workspace: Workspace, { cuts, runs }: Matches): Promise<Copies> {
    return this.database.transaction(workspace.id, async (tx) => {
      // All the rows of a run have one scope.
      const ofRuns = await tx.query<MatchedRows>(
        `SELECT partition, seq, ARRAY[0] AS scopes FROM capture.segments WHERE ${MINE} AND session_key = ANY($1)`,
        [runs],
      );
      const all = [...cuts, ...ofRuns].sort((one, other) => one.seq - other.seq);
      const { copies, unconfirmed } = await this.runExports(tx, runs);
      for (const partition of partitionsOf(workspace)) {
        const own = all.filter((cut) => cut.partition === partition);
        for (const { receipt, at } of await this.holders(tx, partition, own)) {
          if (receipt && at) copies.push({ ...receipt, deliveredAt: at });
          else if (receipt) unconfirmed.push(receipt);
        }
      }
      const sessions = await tx.query<{ session_key: string }>(SESSIONS, [
        all.map(({ partition }) => partition),
        all.map(({ seq }) => seq),
      ]);
      const found = await this.found.objectsWith(
        tx,
        sessions.map(({ session_key }) => session_key),
      );
      return { copies: [...copies, ...found], unconfirmed };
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

  private async holders(tx: Transaction, partition: number, cuts: MatchedRows[]): Promise<Recorded[]> {
    if (cuts.length === 0) return [];
    const found = await tx.query<{ sink_id: string; pass: Recorded }>(PASSES, [
      partition,
      cuts.map(({ seq }) => seq),
    ]);
    return [...new Set(found.map(({ sink_id }) => sink_id))].flatMap((sinkId) => {
      const own = found.filter(({ sink_id }) => sink_id === sinkId).map(({ pass }) => pass);
      const [passes, intents] = [own.filter(({ at }) => at), own.filter(({ at }) => !at)];
      return [...holdersOf(passes, cuts), ...intentsHolding(intents, passes, cuts)];
    });
  }

  private async runExports(tx: Transaction, runs: string[]): Promise<Required<Copies>> {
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
