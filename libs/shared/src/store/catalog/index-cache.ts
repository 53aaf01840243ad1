import { LRUCache } from 'lru-cache';
import { KeyedSemaphore } from '../../platform/tasks';
import type { Transaction } from '../../platform/database';
import type { SegmentPage, StoredSegment } from '../tables';

/** Of sealed indexes, which take about four times as much once opened. */
export const INDEX_CACHE_BYTES = 64 * 1024 * 1024;
const KEPT_MS = 10 * 60 * 1000;

/** After a failover or a restore, another server gives the ids of the lost transactions to new ones. */
export const SERVER = 'extract(epoch FROM pg_postmaster_start_time())::text';

export interface KeptPage {
  snapshot: string;
  /** The end of the range that was asked for. */
  askedThrough: number;
  page: SegmentPage;
  byStamp: Map<string, StoredSegment>;
}

/**
 * It stays the same until any transaction that writes has ended, in any process. What was read after it still holds
 * for as long, so take it first.
 */
export async function snapshotOf(tx: Transaction): Promise<string> {
  const sql = `SELECT ${SERVER} || ' ' || pg_current_snapshot() AS snapshot`;
  return (await tx.query<{ snapshot: string }>(sql))[0]!.snapshot;
}

/**
 * What the services of one process have opened of the store, for the next time. It holds no verdict, and each
 * use asks the tables what still holds.
 */
export class IndexCache {
  /** Under names that start with the workspace's id. */
  readonly pages: LRUCache<string, KeptPage>;
  /** By workspace id, so that readers who come together open each thing once. */
  readonly locks = new KeyedSemaphore();

  /** Unless it stays warm, a page goes when it has not been used for a while. */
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
