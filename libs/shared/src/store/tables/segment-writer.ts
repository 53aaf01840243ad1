import { Injectable } from '@nestjs/common';
import { byteaArray, type Transaction } from '../../platform/database';
import { EventStore } from '../../platform/events';
import {
  checksumOf,
  type FactsBySession,
  mergeFacts,
  type MessageList,
  readSessionFacts,
  SESSION_FACTS,
} from '../sessions';
import { rowsStream, SEGMENT_KEY } from './segment-heads';
import { DataKey } from '../../platform/sealing';
import { ROWS_VERSION, type SealedRows, sealIndex } from '../segments';

/** The event's sequence number is the segment's. Rows and names stay out of events, so that they can be erased. */
interface SegmentAppended {
  type: 'segment-appended';
  rows: number;
  bytes: number;
}

export interface NewSegment extends SealedRows {
  sessionKey: string;
}

/** The SQL statements of an append. Each takes any number of segments. */
@Injectable()
export class SegmentWriter {
  private readonly events = new EventStore<SegmentAppended>('capture');

  constructor(private readonly dataKey: DataKey) {}

  /** Always locks in ascending order, so that two appends cannot deadlock. */
  async lock(tx: Transaction, partitions: Iterable<number>): Promise<void> {
    for (const partition of [...new Set(partitions)].sort((one, other) => one - other)) {
      await this.events.lock(tx, rowsStream(partition));
    }
  }

  /** Returns their sequence numbers. */
  async append(tx: Transaction, partition: number, segments: NewSegment[]): Promise<number[]> {
    if (segments.length === 0) return [];
    const events = segments.map(({ rows, bytes }): SegmentAppended => ({
      type: 'segment-appended',
      rows,
      bytes,
    }));
    const lastSeq = await this.events.append(tx, rowsStream(partition), events);
    const seqs = segments.map((_, at) => lastSeq - segments.length + 1 + at);
    await tx.query(
      `WITH counted AS (
         INSERT INTO capture.usage (partition, bytes) SELECT $1, sum(bytes) FROM unnest($5::int[]) AS bytes
         ON CONFLICT (workspace_id, partition) DO UPDATE SET bytes = usage.bytes + excluded.bytes
       )
       INSERT INTO capture.segments (partition, seq, session_key, rows, bytes, wrapped_key, sealed_index, body, sealed_usage)
       SELECT $1, * FROM unnest(
         $2::bigint[], $3::text[], $4::int[], $5::int[], $6::bytea[], $7::bytea[], $8::bytea[], $9::bytea[])`,
      [
        partition,
        seqs,
        segments.map(({ sessionKey }) => sessionKey),
        segments.map(({ rows }) => rows),
        segments.map(({ bytes }) => bytes),
        byteaArray(segments.map(({ key }) => this.dataKey.seal(tx.workspaceId, SEGMENT_KEY, key))),
        byteaArray(segments.map(({ key, index }) => sealIndex(key, index))),
        byteaArray(segments.map(({ body }) => body)),
        byteaArray(segments.map(({ usage }) => usage ?? Buffer.alloc(0))),
      ],
    );
    return seqs;
  }

  readFacts(tx: Transaction, sessionKeys: string[]): Promise<FactsBySession> {
    return readSessionFacts(tx, this.dataKey, sessionKeys);
  }

  addFacts(tx: Transaction, known: FactsBySession, learnt: FactsBySession): Promise<void> {
    const grown = [...learnt]
      .map(([key, more]) => [key, mergeFacts(known.get(key), more)] as const)
      .filter(([key, facts]) => facts !== known.get(key));
    return this.saveFacts(tx, new Map(grown));
  }

  async saveFacts(tx: Transaction, all: FactsBySession): Promise<void> {
    // Do not overwrite damaged facts: a repair may still recover them.
    const sessions = new Map([...all].filter(([, facts]) => !facts.isDamaged));
    if (sessions.size === 0) return;
    await tx.query(
      `INSERT INTO capture.sessions (session_key, sealed_session, group_keys, version)
       SELECT key, sealed, string_to_array(groups, ' '), ${ROWS_VERSION}
       FROM unnest($1::text[], $2::bytea[], $3::text[]) AS saved (key, sealed, groups)
       ON CONFLICT (workspace_id, session_key)
       DO UPDATE SET sealed_session = excluded.sealed_session, group_keys = excluded.group_keys`,
      [
        [...sessions.keys()],
        byteaArray(
          Array.from(sessions.values(), (facts) =>
            this.dataKey.sealJson(tx.workspaceId, SESSION_FACTS, facts),
          ),
        ),
        Array.from(sessions.values(), ({ groups = [] }) => groups.join(' ')),
      ],
    );
  }

  async addMessages(tx: Transaction, lists: MessageList[]): Promise<void> {
    if (lists.length === 0) return;
    // Readers follow the lists by id, so the ids must be in commit order across partitions.
    await this.events.lock(tx, 'message-lists');
    const bytes = lists.map(
      ({ hashes }) => new Uint8Array(hashes.buffer, hashes.byteOffset, hashes.byteLength),
    );
    await tx.query(
      `INSERT INTO capture.message_lists (session_key, hashes, checksum)
       SELECT * FROM unnest($1::text[], $2::bytea[], $3::text[])`,
      [lists.map(({ sessionKey }) => sessionKey), byteaArray(bytes), bytes.map(checksumOf)],
    );
  }
}
