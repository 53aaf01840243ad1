import type { LogEntry } from '@weir/shared/platform/row-log';

const MAX_BYTES = 8 * 1024 * 1024;
const MAX_ENTRIES = 50_000;

interface Backlog {
  /** The highest sequence number that the log has brought. */
  announced: number;
  /** Every entry that is not done, with its body unless it was a pointer. */
  bodies: Map<number, Buffer | undefined>;
  hasNews: boolean;
}

/** The log's entries that a sink has yet to deal with. While it is full, the log must wait. */
export class Inbox {
  private readonly backlogs = new Map<number, Backlog>();
  private readonly waiters: (() => void)[] = [];

  get partitions(): number[] {
    return [...this.backlogs.keys()];
  }

  get isFull(): boolean {
    let entries = 0;
    let bytes = 0;
    for (const { bodies } of this.backlogs.values()) {
      entries += bodies.size;
      for (const body of bodies.values()) bytes += body?.length ?? 0;
    }
    return bytes >= MAX_BYTES || entries >= MAX_ENTRIES;
  }

  assign(partitions: number[]): void {
    for (const partition of this.partitions)
      if (!partitions.includes(partition)) this.backlogs.delete(partition);
    for (const partition of partitions) {
      if (!this.backlogs.has(partition))
        this.backlogs.set(partition, { announced: 0, bodies: new Map(), hasNews: true });
    }
    this.makeRoom();
  }

  /** Resolves when there is room for more. */
  add(partition: number, entries: LogEntry[]): Promise<void> {
    const backlog = this.backlogs.get(partition);
    if (!backlog) return Promise.resolve();
    for (const { seq, body } of entries) {
      backlog.bodies.set(seq, body);
      backlog.announced = Math.max(backlog.announced, seq);
    }
    backlog.hasNews = true;
    return this.isFull ? new Promise((resolve) => this.waiters.push(resolve)) : Promise.resolve();
  }

  announced(partition: number): number {
    return this.backlogs.get(partition)?.announced ?? 0;
  }

  bodies(partition: number): ReadonlyMap<number, Buffer | undefined> | undefined {
    return this.backlogs.get(partition)?.bodies;
  }

  /** The partitions that the log has been silent about since the last call. */
  takeSilent(): number[] {
    const silent = this.partitions.filter((partition) => !this.backlogs.get(partition)!.hasNews);
    for (const backlog of this.backlogs.values()) backlog.hasNews = false;
    return silent;
  }

  /** Drops the entries that `isDone` picks by their sequence number. */
  drop(partition: number, isDone: (seq: number) => boolean): void {
    const bodies = this.backlogs.get(partition)?.bodies;
    for (const seq of bodies?.keys() ?? []) if (isDone(seq)) bodies!.delete(seq);
    this.makeRoom();
  }

  private makeRoom(): void {
    if (this.waiters.length > 0 && !this.isFull) for (const resolve of this.waiters.splice(0)) resolve();
  }
}
