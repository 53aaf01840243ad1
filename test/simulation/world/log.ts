import { type LogListener, type LogSubscription, RowLog, type LogEntry } from '@weir/shared/platform/row-log';
import { type Notice, Notices } from '@weir/shared/platform/notices';
import { Problem } from '@weir/shared/contracts/problems';
import { partitionsOf, type Workspace } from '@weir/shared/contracts/workspace';
import type { Process } from '../engine/scheduler';
import type { World } from './world';

interface Member {
  process: Process;
  listener: LogListener;
  /** For each partition that it believes it serves, the offset of the next entry. */
  offsets: Map<number, number>;
}

interface Group {
  members: Member[];
  /** Sequence numbers, by partition. */
  committed: number[];
}

/** One workspace's topic and its consumer groups, doing all that `Log` allows a broker to. */
export class SimulatedLog extends RowLog {
  readonly maxBodyBytes: number;
  /** Told of each offset that a group commits. */
  onCommit: (group: string, partition: number, seq: number) => void = () => undefined;
  private partitions: LogEntry[][] = [];
  private readonly groups = new Map<string, Group>();

  constructor(private readonly world: World) {
    super();
    this.maxBodyBytes = world.random.pick([0, 260, 1e6, 1e6]);
  }

  async publish(_workspace: Workspace, entries: LogEntry[]): Promise<void> {
    const { world } = this;
    if (world.strikes('publishing refused')) throw unavailable();
    if (world.strikes('log wiped')) this.wipe();
    for (const entry of entries) (this.partitions[entry.partition] ??= []).push(entry);
    for (const { members } of this.groups.values()) for (const member of members) this.feed(member);
    if (world.strikes('reply to publishing lost')) throw unavailable();
  }

  follow(workspace: Workspace, name: string, listener: LogListener): LogSubscription {
    const group = this.groups.get(name) ?? { members: [], committed: [] };
    this.groups.set(name, group);
    const member: Member = { process: this.world.scheduler.current, listener, offsets: new Map() };
    const leave = (): void => {
      member.offsets.clear();
      group.members = group.members.filter((other) => other !== member);
      this.rebalance(workspace, group);
    };
    member.process.onDeath.add(leave);
    group.members.push(member);
    this.rebalance(workspace, group);
    return {
      commit: async (partition, seq) => {
        this.onCommit(name, partition, seq);
        if (member.offsets.has(partition)) group.committed[partition] = seq;
      },
      close: async () => leave(),
    };
  }

  async forget(group: string): Promise<void> {
    this.groups.delete(group);
  }

  async close(): Promise<void> {}

  /** Each member hears in its own time, so for a while two may serve one partition. */
  private rebalance(workspace: Workspace, group: Group): void {
    const { random, scheduler } = this.world;
    for (const member of group.members) {
      const assign = (): void => {
        const place = group.members.indexOf(member);
        if (place < 0) return;
        const own = partitionsOf(workspace).filter((partition) => partition % group.members.length === place);
        const startOf = (partition: number): number =>
          (this.partitions[partition] ?? []).findLastIndex(({ seq }) => seq === group.committed[partition]) +
          1;
        member.offsets = new Map(own.map((partition) => [partition, startOf(partition)]));
        member.listener.onAssigned(own);
        this.feed(member);
      };
      scheduler.after(random.between(10, 3000), assign, member.process);
    }
  }

  private feed({ process, listener, offsets }: Member): void {
    const { world } = this;
    for (const [partition, offset] of offsets) {
      const news = this.partitions[partition]?.slice(offset) ?? [];
      if (news.length === 0) continue;
      offsets.set(partition, offset + news.length);
      const entries = news.filter(() => !world.strikes('log message lost'));
      if (entries.length === 0) continue;
      const handOver = (afterMs: number): unknown =>
        world.scheduler.after(afterMs, () => void listener.onEntries(partition, entries), process);
      handOver(world.strikes('log message late') ? world.random.between(1000, 8000) : world.latencyMs());
      if (world.strikes('log message repeated')) handOver(world.random.between(1, 8000));
    }
  }

  private wipe(): void {
    this.partitions = [];
    for (const group of this.groups.values()) {
      group.committed = [];
      for (const { offsets } of group.members)
        for (const partition of offsets.keys()) offsets.set(partition, 0);
    }
  }
}

export class SimulatedNotices extends Notices {
  private readonly hearers: { process: Process; hear: (notice: Notice) => void }[] = [];

  constructor(private readonly world: World) {
    super();
  }

  override announce(notice: Notice): void {
    const { world } = this;
    for (const { process, hear } of this.hearers)
      if (!process.isDead && !world.strikes('notice lost'))
        world.scheduler.after(world.latencyMs(), () => hear(notice), process);
  }

  override listen(hear: (notice: Notice) => void): void {
    this.hearers.push({ process: this.world.scheduler.current, hear });
  }
}

function unavailable(): Problem {
  return new Problem(503, 'kafka-unavailable', 'Kafka does not answer.');
}
