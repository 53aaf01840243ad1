import type { Transaction } from '../database';
import type { ServiceName } from '../../contracts/routes';

/** The high-volume streams, with an event for each segment, step or delivery. Only other streams name actors. */
export const BULK_STREAMS = '^(rows-|runs-|passes-|run-exports$)';

export interface StoredEvent<Event> {
  seq: number;
  event: Event;
}

/**
 * One service's events. Each stream has a counter row that writers lock until they commit,
 * so sequence numbers have no gaps and their order is commit order.
 */
export class EventStore<Event extends { type: string }> {
  constructor(private readonly service: ServiceName) {}

  /** Keeps other writers of the stream out until the transaction ends. Returns its last sequence number. */
  async lock(tx: Transaction, stream: string): Promise<number> {
    const [head] = await tx.query<{ seq: number }>(
      `INSERT INTO ${this.service}.streams AS known (stream, seq) VALUES ($1, 0)
       ON CONFLICT (workspace_id, stream) DO UPDATE SET seq = known.seq RETURNING seq`,
      [stream],
    );
    return head!.seq;
  }

  /** Returns the sequence number of the last event. */
  async append(tx: Transaction, stream: string, events: readonly Event[]): Promise<number> {
    const [head] = await tx.query<{ seq: number }>(
      `WITH head AS (
         INSERT INTO ${this.service}.streams AS known (stream, seq) VALUES ($1, $2)
         ON CONFLICT (workspace_id, stream) DO UPDATE SET seq = known.seq + $2 RETURNING seq
       ), appended AS (
         INSERT INTO ${this.service}.events (stream, seq, event)
         SELECT $1, head.seq - $2 + place, event FROM head, unnest($3::json[]) WITH ORDINALITY AS added (event, place)
       ) SELECT seq FROM head`,
      [stream, events.length, events.map((event) => JSON.stringify(event))],
    );
    return head!.seq;
  }

  /** The events from `first` on. A stamp distinguishes an event from any other that has had the same number. */
  readStamped(
    tx: Transaction,
    stream: string,
    first: number,
  ): Promise<(StoredEvent<Event> & { stamp: number })[]> {
    return tx.query(
      `SELECT seq, event, ('x' || md5(concat_ws(' ', seq, xmin, extract(epoch FROM at))))::bit(52)::bigint AS stamp
       FROM ${this.service}.events WHERE workspace_id = tenancy.tenant() AND stream = $1 AND seq >= $2 ORDER BY seq`,
      [stream, first],
    );
  }

  read(
    tx: Transaction,
    stream: string,
    after: number,
    limit: number | null = null,
  ): Promise<StoredEvent<Event>[]> {
    return tx.query(
      `SELECT seq, event FROM ${this.service}.events
       WHERE workspace_id = tenancy.tenant() AND stream = $1 AND seq > $2 ORDER BY seq LIMIT $3`,
      [stream, after, limit],
    );
  }
}
