import { setTimeout as sleep } from 'node:timers/promises';
import type { Workspace } from '../../contracts/workspace';
import type { RowLog, LogEntry } from './row-log';

const PATIENCE_MS = 45_000;
const LONGEST_PAUSE_MS = 250;

/** Retries an assertion until it holds. The pauses grow, because each try takes CPU from what it waits for. */
export async function eventually<T>(assertion: () => T | Promise<T>): Promise<T> {
  const deadline = Date.now() + PATIENCE_MS;
  for (let pauseMs = 20; ; pauseMs = Math.min(pauseMs * 1.3, LONGEST_PAUSE_MS)) {
    try {
      return await assertion();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await sleep(pauseMs);
  }
}

export function pointers(partition: number, ...seqs: number[]): LogEntry[] {
  return seqs.map((seq) => ({ partition, seq, sessionKey: `session-${partition}` }));
}

/** Follows, and records what it is told. It commits nothing by itself. */
export function record(log: RowLog, workspace: Workspace, group: string, whileOpen = async () => {}) {
  const entries: LogEntry[] = [];
  const seen = { calls: 0, assigned: [] as number[] };
  const subscription = log.follow(workspace, group, {
    onAssigned: (partitions) => (seen.assigned = partitions),
    async onEntries(partition, handed) {
      seen.calls++;
      entries.push(...handed.filter((entry) => entry.partition === partition));
      await whileOpen();
    },
  });
  const seqs = (partition: number) => entries.filter((e) => e.partition === partition).map((e) => e.seq);
  return Object.assign(seen, {
    entries,
    seqs,
    commit: (partition: number, seq: number) => subscription.commit(partition, seq),
    close: () => subscription.close(),
    reaches: (partition: number, seq: number) => eventually(() => expect(seqs(partition)).toContain(seq)),
  });
}

/** A promise that stays open until `release`. */
export function hold() {
  let release: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  return { wait: () => released, release };
}
