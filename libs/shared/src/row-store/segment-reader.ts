import { Injectable } from '@nestjs/common';
import { Database } from '../database';
import { Problem } from '../problems';
import { DataKey } from '../sealing';
import { openBody, openIndex, type SegmentIndex } from '../segments';
import { partitionsOf, type Workspace } from '../tenancy';

export const SEGMENT_KEY = 'segment key';
const MAX_PAGE_SEGMENTS = 2000;
/** Of rows that will be judged and not opened. */
export const INDEX_PAGE_BYTES = 1024 * 1024 * 1024;
const SEGMENTS_AFTER = `
  SELECT rows, bytes FROM unnest($1::bigint[]) WITH ORDINALITY AS start (after, place),
  LATERAL (SELECT rows, bytes FROM capture.segments
           WHERE workspace_id = tenancy.tenant() AND partition = place - 1 AND seq > after OFFSET 0) AS later`;

export function rowsStream(partition: number): string {
  return `rows-${partition}`;
}

/** Enough to open its rows. */
export interface SealedSegment {
  partition: number;
  seq: number;
  /** Of its lines, before compression. */
  bytes: number;
  key: Buffer;
}

export interface StoredSegment extends SealedSegment {
  index: SegmentIndex;
}

interface StoredBody {
  key: Buffer;
  body: Buffer;
}

export interface SegmentRange {
  partition: number;
  after: number;
  through: number;
}

export interface SegmentFilter {
  seqs?: number[];
  sessionKey?: string;
}

export interface SegmentPage {
  segments: StoredSegment[];
  /** The page holds every matching segment up to here. */
  through: number;
}

/** Erasure, retention or an upgrade sealed a segment again after its key was read. Read the page again. */
export class SegmentsChanged extends Problem {
  constructor() {
    super(409, 'segments-changed', 'Some rows were erased while they were being read. Try again.');
  }
}

/** Read-only access to capture's segments, for capture's own query and for the exporter's gate. */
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
      'SELECT stream, seq FROM capture.streams WHERE workspace_id = tenancy.tenant() AND stream = ANY($1)',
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

  /** Whether what comes after them fills a page. It looks no further than that. */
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
    type Found = { seq: number; bytes: number; wrapped_key: Buffer; sealed_index: Buffer; before: number };
    const found = await this.database.query<Found>(
      workspaceId,
      `SELECT * FROM (
         SELECT seq, bytes, wrapped_key, sealed_index, sum(bytes) OVER (ORDER BY seq) - bytes AS before
         FROM capture.segments
         WHERE workspace_id = tenancy.tenant() AND partition = $1 AND seq > $2 AND seq <= $3
           AND ($5::bigint[] IS NULL OR seq = ANY($5)) AND ($6::text IS NULL OR session_key = $6)
         ORDER BY seq LIMIT ${MAX_PAGE_SEGMENTS}
       ) AS page WHERE before < $4 ORDER BY seq`,
      [range.partition, range.after, range.through, maxBytes, filter.seqs ?? null, filter.sessionKey ?? null],
    );
    const last = found.at(-1);
    const isCut = last && (found.length === MAX_PAGE_SEGMENTS || last.before + last.bytes >= maxBytes);
    const segments = found.map(({ seq, bytes, wrapped_key, sealed_index }) => {
      const key = this.dataKey.unseal(workspaceId, SEGMENT_KEY, wrapped_key);
      return { partition: range.partition, seq, bytes, key, index: openIndex(key, sealed_index) };
    });
    return { segments, through: isCut ? last.seq : range.through };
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
   * The lines of some segments of one partition, if the store still has them as they were listed. Bodies that the log
   * has carried here save reading them, but not that check: an erasure may have ended since their keys were read.
   */
  async open(
    workspaceId: string,
    segments: SealedSegment[],
    carried?: ReadonlyMap<number, Buffer | undefined>,
  ): Promise<Buffer[]> {
    const opened = await Promise.all(
      segments.map(async ({ seq, key, bytes }) => {
        const body = carried?.get(seq);
        // The store is the truth, so a copy that its key does not open is passed over.
        return body && openBody(key, body, bytes).catch(() => undefined);
      }),
    );
    const stored = await this.bodies(
      workspaceId,
      segments,
      segments.filter((_, at) => opened[at]),
    );
    return Promise.all(
      segments.map(async ({ seq, key, bytes }, at) => {
        const now = stored.get(seq);
        // A segment that changes gets a new key, and may keep its size.
        if (!now?.key.equals(key)) throw new SegmentsChanged();
        return opened[at] ?? openBody(key, now.body, bytes);
      }),
    );
  }

  /** A page of these segments as they are now, with their lines. Their scopes have kept their places. */
  async read(
    workspaceId: string,
    range: SegmentRange,
    maxBytes: number,
    filter: SegmentFilter,
  ): Promise<{ segments: StoredSegment[]; bodies: Buffer[] }> {
    for (;;) {
      const { segments } = await this.page(workspaceId, range, maxBytes, filter);
      try {
        return { segments, bodies: await this.open(workspaceId, segments) };
      } catch (error) {
        // A segment is upgraded once, and otherwise only loses rows, so this ends.
        if (!(error instanceof SegmentsChanged)) throw error;
      }
    }
  }

  /** Those that are `inHand` come with an empty body. */
  private async bodies(
    workspaceId: string,
    segments: SealedSegment[],
    inHand: SealedSegment[],
  ): Promise<Map<number, StoredBody>> {
    if (!segments[0]) return new Map();
    const among = (some: SealedSegment[]): string =>
      `seq = ANY('{${some.map(({ seq }) => BigInt(seq)).join()}}')`;
    const select = `SELECT seq, wrapped_key, CASE WHEN ${among(inHand)} THEN '' ELSE body END FROM capture.segments
                    WHERE workspace_id = tenancy.tenant() AND partition = ${BigInt(segments[0].partition)} AND ${among(segments)}`;
    const found = await this.database.transaction(workspaceId, (tx) => tx.binaryRows(select));
    return new Map(
      found.map(([seq, wrappedKey, body]) => [
        Number(seq!.readBigInt64BE()),
        { key: this.dataKey.unseal(workspaceId, SEGMENT_KEY, wrappedKey!), body: body! },
      ]),
    );
  }
}
