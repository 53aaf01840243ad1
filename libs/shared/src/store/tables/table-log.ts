import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Database, MINE } from '../../platform/database';
import { type LogListener, type LogSubscription, RowLog, type LogEntry } from '../../platform/row-log';
import { partitionsOf, type Workspace } from '../../contracts/workspace';

const PAGE_ENTRIES = 1000;
const RETRY_MS = 1000;

/**
 * The embedded log: a cursor over the segments table, woken by whoever appends to it. Positions
 * last as long as the process, because the durable one is the sink's watermark in the same database.
 */
export class TableLog extends RowLog {
  readonly maxBodyBytes = 0;
  private readonly published = new EventEmitter().setMaxListeners(0);
  private readonly committed = new Map<string, number[]>();
  private readonly closing = new AbortController();

  constructor(private readonly database: Database) {
    super();
  }

  publish(workspace: Workspace): Promise<void> {
    this.published.emit(workspace.id);
    return Promise.resolve();
  }

  follow(workspace: Workspace, group: string, listener: LogListener): LogSubscription {
    const committed = this.committed.get(group) ?? partitionsOf(workspace).map(() => 0);
    this.committed.set(group, committed);
    const cursors = [...committed];
    const stop = new AbortController();
    void this.feed(workspace, cursors, listener, AbortSignal.any([stop.signal, this.closing.signal]));
    return {
      commit: (partition, seq) => {
        committed[partition] = Math.max(committed[partition]!, Math.min(seq, cursors[partition]!));
        return Promise.resolve();
      },
      close: () => Promise.resolve(stop.abort()),
    };
  }

  forget(group: string): Promise<void> {
    this.committed.delete(group);
    return Promise.resolve();
  }

  close(): Promise<void> {
    return Promise.resolve(this.closing.abort());
  }

  private async feed(
    workspace: Workspace,
    cursors: number[],
    listener: LogListener,
    signal: AbortSignal,
  ): Promise<void> {
    await Promise.resolve();
    listener.onAssigned(partitionsOf(workspace));
    while (!signal.aborted) {
      // Listen before reading, so that a publish in between is not missed.
      const news = once(this.published, workspace.id, { signal }).catch(() => undefined);
      try {
        while (await this.handOver(workspace, cursors, listener, signal));
        await news;
      } catch {
        // The listener reads the same database, and will report the failure itself.
        await sleep(RETRY_MS, undefined, { ref: false });
      }
    }
  }

  /** Gives each partition one page, and tells whether any has more. */
  private async handOver(
    workspace: Workspace,
    cursors: number[],
    listener: LogListener,
    signal: AbortSignal,
  ): Promise<boolean> {
    let hasMore = false;
    for (const partition of partitionsOf(workspace)) {
      const entries = await this.database.query<LogEntry>(
        workspace.id,
        `SELECT partition, seq, session_key AS "sessionKey" FROM capture.segments
         WHERE ${MINE} AND partition = $1 AND seq > $2 ORDER BY seq LIMIT ${PAGE_ENTRIES}`,
        [partition, cursors[partition]],
      );
      if (signal.aborted) return false;
      if (entries.length === 0) continue;
      cursors[partition] = entries.at(-1)!.seq;
      hasMore ||= entries.length === PAGE_ENTRIES;
      await listener.onEntries(partition, entries);
    }
    return hasMore && !signal.aborted;
  }
}
