import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { InputOf, SinkInfo } from '@weir/shared/api';
import { Notices } from '@weir/shared/notices';
import { isAbsolutePath } from '@weir/shared/paths';
import { Problem } from '@weir/shared/problems';
import { SegmentReader } from '@weir/shared/row-store';
import { type Caller, partitionsOf, type Workspace } from '@weir/shared/tenancy';
import { sinkHeld } from '../restore/hold';
import { Reconciler } from '../restore/reconciler';
import { Destinations } from './destinations';
import { Drives } from './drives';
import { addSink, infoOf, removeSink, setPaused, type Sink, sinkNamed } from './sink';
import { SinkStore } from './sink-store';

@Injectable()
export class SinkAdmin {
  constructor(
    private readonly store: SinkStore,
    private readonly destinations: Destinations,
    private readonly segments: SegmentReader,
    private readonly reconciler: Reconciler,
    private readonly notices: Notices,
    private readonly drives: Drives,
  ) {}

  async add(
    { workspace, actor }: Caller,
    { from, name, target, ...options }: InputOf<'addSink'>,
  ): Promise<SinkInfo> {
    const relative = options.only.find((directory) => !isAbsolutePath(directory));
    if (relative !== undefined)
      throw new Problem(400, 'invalid-directory', `${relative} is not an absolute path.`);
    const start =
      from === 'now' ? await this.segments.heads(workspace) : partitionsOf(workspace).map(() => 0);
    const paused = options.paused || options.awaitsConsent === true;
    const asked = {
      id: randomUUID(),
      name,
      target,
      ...options,
      paused,
      createdAt: new Date().toISOString(),
      start,
    };
    const sink = await this.prepare(workspace, await this.destinations.setUp(workspace, asked));
    const { state } = await this.store.decide(workspace, (sinks) => addSink(sinks, sink, actor));
    this.notices.announce({ about: 'sinks', workspaceId: workspace.id });
    return infoOf(sinkNamed(state, name));
  }

  async setPaused({ workspace, actor }: Caller, name: string, paused: boolean): Promise<SinkInfo> {
    const before = await this.store.named(workspace, name);
    // Also after a review, since the old installation may have gone on delivering.
    if (before.heldSince && !paused) await this.reconciler.reconcile(workspace, before);
    const { state } = await this.store.decide(workspace, (sinks) => {
      const sink = sinkNamed(sinks, name);
      if (sink.era !== before.era) throw sinkHeld(sink);
      return setPaused(sinks, name, paused, actor);
    });
    this.notices.announce({ about: 'sinks', workspaceId: workspace.id });
    return infoOf(sinkNamed(state, name));
  }

  async remove({ workspace, actor }: Caller, name: string): Promise<SinkInfo> {
    const { before } = await this.store.decide(workspace, (sinks) => removeSink(sinks, name, actor));
    this.notices.announce({ about: 'sinks', workspaceId: workspace.id });
    return infoOf(sinkNamed(before, name));
  }

  /** Tries the target, and marks a directory as the sink's. */
  private async prepare(workspace: Workspace, sink: Sink): Promise<Sink> {
    const { live } = await this.store.load(workspace);
    // Trying it would make the folder of a drive that is away.
    for (const other of live) if (other.target === sink.target) await this.drives.check(workspace, other);
    await this.destinations.open(workspace, sink).probe();
    const drive = this.destinations.driveOf(workspace, sink);
    if (!drive || live.some(({ name }) => name === sink.name)) return sink;
    await drive.mark();
    return { ...sink, mark: sink.id };
  }
}
