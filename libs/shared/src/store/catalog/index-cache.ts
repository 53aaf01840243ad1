import { LRUCache } from 'lru-cache';
import { KeyedSemaphore } from '../../platform/tasks';
import type { Transaction } from '../../platform/database';
import type { SegmentPage, StoredSegment } from '../tables';

/** Counts indexes as sealed. Opened, they take about four times as much. */
export const INDEX_CACHE_BYTES = 64 * 1024 * 1024;
const KEPT_MS = 10 * 60 * 1000;

/** SQL that names this run of the server. After a failover or restore, transaction ids are used again. */
export const SERVER = 'extract(epoch FROM pg_postmaster_start_time())::text';

export interface KeptPage {
  snapshot: string;
  /** The end of the range that was asked for. */
  askedThrough: number;
  page: SegmentPage;
  byStamp: Map<string, StoredSegment>;
}

/**
 * A token that changes whenever a writing transaction ends, in any process. Take it before the reads that it guards:
 * they are current for as long as it stays the same.
 */
export async function snapshotOf(tx: Transaction): Promise<string> {
  const sql = `SELECT ${SERVER} || ' ' || pg_current_snapshot() AS snapshot`;
  return (await tx.query<{ snapshot: string }>(sql))[0]!.snapshot;
}

/**
 * Segment indexes that this process has already opened, shared by its services. The cache holds no verdict, and each
 * use checks its entries against the tables.
 */
export class IndexCache {
  /** Each key starts with the workspace's id. */
  readonly pages: LRUCache<string, KeptPage>;
  /** One lock a workspace, so that concurrent readers do not open the same index twice. */
  readonly locks = new KeyedSemaphore();

  /** Unless `staysWarm` is set, a page that is not used for a while is dropped. */
  constructor(staysWarm = false) {
    this.pages = new LRUCache({
      maxSize: INDEX_CACHE_BYTES,
      ...(staysWarm ? {} : { ttl: KEPT_MS, ttlAutopurge: true, updateAgeOnGet: true }),
    });
  }

  forget(workspaceId: string): void {
    for (const name of [...this.pages.keys()]) if (name.startsWith(workspaceId)) this.pages.delete(name);
  }
}
