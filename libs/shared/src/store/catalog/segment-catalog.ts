import { Injectable } from '@nestjs/common';
import { Database, MINE } from '../../platform/database';
import { type SegmentPage, type SegmentRange, SegmentReader, type StoredSegment } from '../tables';
import { IndexCache, INDEX_CACHE_BYTES, snapshotOf } from './index-cache';

const PAGE_SEGMENTS = 20_000;
/** Kept small, because a database without statistics sorts the whole range before it applies the limit. */
const READ_SEGMENTS = 1000;
const PAGE_INDEX_BYTES = INDEX_CACHE_BYTES / 2;
const SEGMENT_OVERHEAD_BYTES = 200;
const SIZE = `octet_length(sealed_index) + ${SEGMENT_OVERHEAD_BYTES}`;

const LIST = `
  SELECT seq, rows, wrapped_key::text AS stamp, ${SIZE} AS size
  FROM capture.segments WHERE ${MINE} AND partition = $1 AND seq > $2 AND seq <= $3
  ORDER BY seq LIMIT ${PAGE_SEGMENTS}`;

interface Listed {
  seq: number;
  rows: number;
  /** The wrapped key, which changes whenever the segment is sealed again. */
  stamp: string;
  size: number;
}

/**
 * Lists whole partitions, and caches the opened indexes. Each call checks the cache against the table, so a segment
 * that any replica has erased is never served. No verdict is cached.
 */
@Injectable()
export class SegmentCatalog {
  constructor(
    private readonly database: Database,
    private readonly reader: SegmentReader,
    private readonly indexCache: IndexCache,
  ) {}

  /** The range's first segments. An unchanged segment is the same cached object each time: do not modify it. */
  page(workspaceId: string, { partition, after, through }: SegmentRange): Promise<SegmentPage> {
    return this.indexCache.locks.run(workspaceId, async () => {
      const name = `${workspaceId} ${partition} ${after}`;
      const snapshot = await this.database.transaction(workspaceId, snapshotOf);
      const kept = this.indexCache.pages.get(name);
      if (kept?.snapshot === snapshot && kept.askedThrough === through) return kept.page;

      const listed = await this.database.query<Listed>(workspaceId, LIST, [partition, after, through]);
      let size = 0;
      const taken = listed.filter((one) => size < PAGE_INDEX_BYTES && (size += one.size));
      const byStamp = await this.refreshed(workspaceId, partition, taken, kept?.byStamp);
      const isCut = taken.length < listed.length || taken.length === PAGE_SEGMENTS;
      // This also counts segments deleted since the listing. The next call corrects that.
      const damaged = taken.filter(({ stamp }) => !byStamp.has(stamp));
      const page = { segments: [...byStamp.values()], damaged, through: isCut ? taken.at(-1)!.seq : through };
      this.indexCache.pages.set(name, { snapshot, askedThrough: through, page, byStamp }, { size: size + 1 });
      return page;
    });
  }

  async *pages(workspaceId: string, range: SegmentRange): AsyncGenerator<StoredSegment[]> {
    for (let { after } = range; after < range.through;) {
      const page = await this.page(workspaceId, { ...range, after });
      yield page.segments;
      after = page.through;
    }
  }

  /** Whether the indexes of all the workspace's segments fit in the cache. */
  async canKeepAll(workspaceId: string): Promise<boolean> {
    const sql = `SELECT FROM capture.segments WHERE ${MINE} HAVING sum(${SIZE}) >= $1`;
    return (await this.database.query(workspaceId, sql, [INDEX_CACHE_BYTES])).length === 0;
  }

  private async refreshed(
    workspaceId: string,
    partition: number,
    listed: Listed[],
    known = new Map<string, StoredSegment>(),
  ): Promise<Map<string, StoredSegment>> {
    const seqs = listed.filter(({ stamp }) => !known.has(stamp)).map(({ seq }) => seq);
    const fresh = new Map<number, StoredSegment>();
    for (let at = 0; at < seqs.length; at += READ_SEGMENTS) {
      const some = seqs.slice(at, at + READ_SEGMENTS);
      const range = { partition, after: some[0]! - 1, through: some.at(-1)! };
      for await (const page of this.reader.pages(
        workspaceId,
        range,
        seqs.length < listed.length ? { seqs: some } : {},
      ))
        for (const segment of page) fresh.set(segment.seq, segment);
    }
    const segments = new Map<string, StoredSegment>();
    for (const { seq, stamp } of listed) {
      const segment = known.get(stamp) ?? fresh.get(seq);
      if (segment) segments.set(stamp, segment);
    }
    return segments;
  }
}
