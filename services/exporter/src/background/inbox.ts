import type { LogEntry } from '@weir/shared/platform/row-log';

const MAX_BYTES = 8 * 1024 * 1024;
const MAX_ENTRIES = 50_000;

interface Tray {
  /** The highest sequence number that the log has brought. */
  announced: number;
  /** Every entry that is not done, with its body unless it was a pointer. */
  bodies: Map<number, Buffer | undefined>;
  hasNews: boolean;
}

/** What the log has brought a sink and the sink has not passed. When it is full the log must wait. */
export class Inbox {
  private readonly trays = new Map<number, Tray>();
  private readonly waiters: (() => void)[] = [];

  get partitions(): number[] {
    return [...this.trays.keys()];
  }

  get isFull(): boolean {
    let entries = 0;
    let bytes = 0;
    for (const { bodies } of this.trays.values()) {
      entries += bodies.size;
      for (const body of bodies.values()) bytes += body?.length ?? 0;
    }
    return bytes >= MAX_BYTES || entries >= MAX_ENTRIES;
  }

  assign(partitions: number[]): void {
    for (const partition of this.partitions)
      if (!partitions.includes(partition)) this.trays.delete(partition);
    for (const partition of partitions) {
      if (!this.trays.has(partition))
        this.trays.set(partition, { announced: 0, bodies: new Map(), hasNews: true });
    }
    this.makeRoom();
  }

  /** Resolves when there is room for more. */
  add(partition: number, entries: LogEntry[]): Promise<void> {
    const tray = this.trays.get(partition);
    if (!tray) return Promise.resolve();
    for (const { seq, body } of entries) {
      tray.bodies.set(seq, body);
      tray.announced = Math.max(tray.announced, seq);
    }
    tray.hasNews = true;
    return this.isFull ? new Promise((resolve) => this.waiters.push(resolve)) : Promise.resolve();
  }

  announced(partition: number): number {
    return this.trays.get(partition)?.announced ?? 0;
  }

  bodies(partition: number): ReadonlyMap<number, Buffer | undefined> | undefined {
    return this.trays.get(partition)?.bodies;
  }

  /** The partitions that the log has been silent about since the last call. */
  takeSilent(): number[] {
    const silent = this.partitions.filter((partition) => !this.trays.get(partition)!.hasNews);
    for (const tray of this.trays.values()) tray.hasNews = false;
    return silent;
  }

  /** Drops the entries that `isDone` picks by their sequence number. */
  drop(partition: number, isDone: (seq: number) => boolean): void {
    const bodies = this.trays.get(partition)?.bodies;
    for (const seq of bodies?.keys() ?? []) if (isDone(seq)) bodies!.delete(seq);
    this.makeRoom();
  }

  private makeRoom(): void {
    if (this.waiters.length > 0 && !this.isFull) for (const resolve of this.waiters.splice(0)) resolve();
  }
}
