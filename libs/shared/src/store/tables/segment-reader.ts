import { Injectable } from '@nestjs/common';
import { Database, MINE } from '../../platform/database';
import { Problem } from '../../contracts/problems';
import { DataKey } from '../../platform/sealing';
import { openBody } from '../segments';
import { partitionsOf, type Workspace } from '../../contracts/workspace';
import { oldestDamage, unlessDamaged } from '../damage';
import {
  type AbsentSegment,
  absentSegments,
  damageTo,
  type HeadRow,
  openHeads,
  readStored,
  rowsStream,
  type SealedSegment,
  SEGMENT_HEAD,
  SEGMENT_KEY,
  type SegmentRange,
  type StoredSegment,
} from './segment-heads';

const MAX_PAGE_SEGMENTS = 2000;
/** The row bytes that a page may cover when only its indexes are read. */
export const INDEX_PAGE_BYTES = 1024 * 1024 * 1024;
const SEGMENTS_AFTER = `
  SELECT rows, bytes FROM unnest($1::bigint[]) WITH ORDINALITY AS start (after, place),
  LATERAL (SELECT rows, bytes FROM capture.segments
           WHERE ${MINE} AND partition = place - 1 AND seq > after OFFSET 0) AS later`;

export interface SegmentFilter {
  seqs?: number[];
  sessionKey?: string;
}

export interface SegmentPage {
  segments: StoredSegment[];
  /** The segments whose key or index does not open. */
  damaged: { seq: number; rows: number }[];
  /** The page holds every matching segment up to here. */
  through: number;
}

/** Erasure, retention or an upgrade sealed a segment again after its key was read. Read the page again. */
export class SegmentsChanged extends Problem {
  constructor() {
    super(409, 'segments-changed', 'Some rows were erased while they were being read. Try again.');
  }
}

/** Reads capture's segments, for capture's own query and for the exporter's gate. It notes damage, and goes on. */
@Injectable()
export class SegmentReader {
  constructor(
    private readonly database: Database,
    private readonly dataKey: DataKey,
  ) {}

  /** The last sequence number of each partition. */
  async heads(workspace: Workspace): Promise<number[]> {
    const streams = await this.database.query<{ stream: string; seq: number }>(
      workspace.id,
      `SELECT stream, seq FROM capture.streams WHERE ${MINE} AND stream = ANY($1)`,
      [partitionsOf(workspace).map(rowsStream)],
    );
    return partitionsOf(workspace).map(
      (at) => streams.find(({ stream }) => stream === rowsStream(at))?.seq ?? 0,
    );
  }

  /** How many rows the partitions hold after the given sequence numbers, one for each. */
  async rowsAfter(workspace: Workspace, after: number[]): Promise<number> {
    const sql = `SELECT coalesce(sum(rows), 0) AS rows FROM (${SEGMENTS_AFTER}) AS backlog`;
    return (await this.database.query<{ rows: number }>(workspace.id, sql, [after]))[0]!.rows;
  }

  /** Whether the segments after these sequence numbers fill a page. Reads at most one page. */
  async holdsAtLeast(workspace: Workspace, after: number[], bytes: number): Promise<boolean> {
    const sql = `SELECT FROM (${SEGMENTS_AFTER} LIMIT ${MAX_PAGE_SEGMENTS}) AS backlog
                 HAVING sum(bytes) >= $2 OR count(*) = ${MAX_PAGE_SEGMENTS}`;
    return (await this.database.query(workspace.id, sql, [after, bytes])).length > 0;
  }

  /** The range's first segments, without their rows: at least one, and no more once they reach `maxBytes`. */
  async page(
    workspaceId: string,
    range: SegmentRange,
    maxBytes: number,
    filter: SegmentFilter = {},
  ): Promise<SegmentPage> {
    return this.database.transaction(workspaceId, async (tx) => {
      const found = await tx.query<HeadRow & { bytes: number; before: number }>(
        `SELECT ${SEGMENT_HEAD}, bytes, before FROM (
           SELECT partition, seq, session_key, rows, bytes, wrapped_key, sealed_index,
             sum(bytes) OVER (ORDER BY seq) - bytes AS before
           FROM capture.segments
           WHERE ${MINE} AND partition = $1 AND seq > $2 AND seq <= $3
             AND ($5::bigint[] IS NULL OR seq = ANY($5)) AND ($6::text IS NULL OR session_key = $6)
           ORDER BY seq LIMIT ${MAX_PAGE_SEGMENTS}
         ) AS page WHERE before < $4 ORDER BY seq`,
        [
          range.partition,
          range.after,
          range.through,
          maxBytes,
          filter.seqs ?? null,
          filter.sessionKey ?? null,
        ],
      );
      const last = found.at(-1);
      const isCut = last && (found.length === MAX_PAGE_SEGMENTS || last.before + last.bytes >= maxBytes);
      const segments = await openHeads(tx, this.dataKey, found);
      const opened = new Set(segments.map(({ seq }) => seq));
      const damaged = found.filter(({ seq }) => !opened.has(seq)).map(({ seq, rows }) => ({ seq, rows }));
      return { segments, damaged, through: isCut ? last.seq : range.through };
    });
  }

  absent(workspaceId: string, range: SegmentRange): Promise<AbsentSegment[]> {
    return this.database.transaction(workspaceId, (tx) => absentSegments(tx, range));
  }

  /** When the oldest damage that is still noted was found. */
  damagedSince({ id }: Workspace): Promise<Date | null> {
    return this.database.transaction(id, oldestDamage);
  }

  /** Notes each segment that has vanished, and says whether any has. */
  async findVanished(workspace: Workspace): Promise<boolean> {
    const absent: AbsentSegment[][] = [];
    for (const [partition, through] of (await this.heads(workspace)).entries())
      absent.push(await this.absent(workspace.id, { partition, after: 0, through }));
    return absent.flat().some(({ lostRows }) => lostRows === null);
  }

  /** All of the range's segments, without their rows. */
  async *pages(
    workspaceId: string,
    range: SegmentRange,
    filter: SegmentFilter,
  ): AsyncGenerator<StoredSegment[]> {
    for (let { after } = range; after < range.through;) {
      const page = await this.page(workspaceId, { ...range, after }, INDEX_PAGE_BYTES, filter);
      yield page.segments;
      after = page.through;
    }
  }

  /**
   * The lines of some segments of one partition, or undefined for a damaged one. Throws `SegmentsChanged` if one has
   * changed since it was listed. `carried` holds bodies from the log: they save a read, but not that check, because an
   * erasure may have finished since the keys were read.
   */
  async open(
    workspaceId: string,
    segments: SealedSegment[],
    carried?: ReadonlyMap<number, Buffer | undefined>,
  ): Promise<(Buffer | undefined)[]> {
    const opened = await Promise.all(
      segments.map(async ({ seq, key, bytes }) => {
        const body = carried?.get(seq);
        // The store is the truth, so a copy from the log that does not open is ignored.
        return body && openBody(key, body, bytes).catch(() => undefined);
      }),
    );
    if (!segments[0]) return [];
    const { partition } = segments[0];
    const seqs = segments.map(({ seq }) => seq);
    const inHand = seqs.filter((_, at) => opened[at]);
    const found = await this.database.transaction(workspaceId, (tx) =>
      readStored(tx, partition, seqs, ['body'], inHand),
    );
    const stored = new Map(found.map((row) => [row.seq, row]));
    return Promise.all(
      segments.map(async ({ seq, key, bytes }, at) => {
        const now = stored.get(seq);
        if (!now) throw new SegmentsChanged();
        const attempt = <Value>(
          part: 'key' | 'body',
          open: () => Value | Promise<Value>,
        ): Promise<Value | undefined> =>
          (async () => open())().catch((error: Error) =>
            this.database.transaction(workspaceId, (tx) =>
              unlessDamaged(tx, damageTo(part, now), () => Promise.reject(error)),
            ),
          );
        const keyNow = await attempt('key', () =>
          this.dataKey.unseal(workspaceId, SEGMENT_KEY, now.wrapped_key),
        );
        if (!keyNow) return undefined;
        // A segment that changes gets a new key, and may keep its size.
        if (!keyNow.equals(key)) throw new SegmentsChanged();
        return opened[at] ?? attempt('body', () => openBody(key, now.body, bytes));
      }),
    );
  }

  /** Reads a page of segments with their lines, skipping damaged ones. Scopes keep their positions in a rewrite. */
  async read(
    workspaceId: string,
    range: SegmentRange,
    maxBytes: number,
    filter: SegmentFilter,
  ): Promise<{ segments: StoredSegment[]; bodies: Buffer[]; through: number; hasDamage: boolean }> {
    for (;;) {
      const { segments, damaged, through } = await this.page(workspaceId, range, maxBytes, filter);
      try {
        const bodies = await this.open(workspaceId, segments);
        return {
          segments: segments.filter((_, at) => bodies[at]),
          bodies: bodies.filter((body) => body !== undefined),
          through,
          hasDamage: damaged.length > 0 || bodies.includes(undefined),
        };
      } catch (error) {
        // A segment is upgraded once, and otherwise only loses rows, so this ends.
        if (!(error instanceof SegmentsChanged)) throw error;
      }
    }
  }
}
