import { Injectable } from '@nestjs/common';
import type { InputOf, SinkInfo } from '@weir/shared/contracts/api';
import { Notices } from '@weir/shared/platform/notices';
import { isAbsolutePath } from '@weir/shared/contracts/paths';
import { Problem } from '@weir/shared/contracts/problems';
import { SegmentReader } from '@weir/shared/store/tables';
import { type Caller } from '@weir/shared/tenancy/workspaces';
import { partitionsOf, type Workspace } from '@weir/shared/contracts/workspace';
import { FormerFolders } from '../restore/former-folders';
import { newRestore, sinkHeld } from '../sinks/hold';
import { Reconciler } from '../reconcile/reconciler';
import { Destinations } from '../sinks/destinations';
import { Drives } from '../sinks/drives';
import { addSink, infoOf, removeSink, setPaused, type Restore, type Sink, sinkNamed } from '../sinks/sink';
import { SinkStore } from '../sinks/sink-store';

@Injectable()
export class SinkAdmin {
  constructor(
    private readonly store: SinkStore,
    private readonly destinations: Destinations,
    private readonly segments: SegmentReader,
    private readonly reconciler: Reconciler,
    private readonly notices: Notices,
    private readonly drives: Drives,
    private readonly formerFolders: FormerFolders,
  ) {}

  async add(caller: Caller, { from, name, target, ...options }: InputOf<'addSink'>): Promise<SinkInfo> {
    const { workspace, actor } = caller;
    const relative = options.only.find((directory) => !isAbsolutePath(directory));
    if (relative !== undefined)
      throw new Problem(400, 'invalid-directory', `${relative} is not an absolute path.`);
    const start =
      from === 'now' ? await this.segments.heads(workspace) : partitionsOf(workspace).map(() => 0);
    const paused = options.paused || options.awaitsConsent === true;
    const asked = {
      id: await this.formerFolders.newSinkId(workspace),
      name,
      target,
      ...options,
      paused,
      createdAt: new Date().toISOString(),
      start,
    };
    const { sink, hold } = await this.prepare(workspace, await this.destinations.setUp(workspace, asked));
    const info = await this.store.decideOn(caller, name, (sinks) => addSink(sinks, sink, actor, hold));
    this.notices.announce({ about: 'sinks', workspaceId: workspace.id });
    return info;
  }

  async setPaused(caller: Caller, name: string, paused: boolean): Promise<SinkInfo> {
    const { workspace, actor } = caller;
    const before = await this.store.named(workspace, name);
    // Also after a review, since the old installation may have gone on delivering.
    if (before.heldSince && !paused) {
      await this.reconciler.reconcile(workspace, before);
      if (before.lateStart === 'pending')
        await this.reconciler.leaveOutUntil(workspace, before, await this.segments.heads(workspace));
    }
    const info = await this.store.decideOn(caller, name, (sinks) => {
      const sink = sinkNamed(sinks, name);
      if (sink.era !== before.era) throw sinkHeld(sink);
      return setPaused(sinks, name, paused, actor);
    });
    this.notices.announce({ about: 'sinks', workspaceId: workspace.id });
    return info;
  }

  async remove({ workspace, actor }: Caller, name: string): Promise<SinkInfo> {
    const { before } = await this.store.decide(workspace, (sinks) => removeSink(sinks, name, actor));
    this.notices.announce({ about: 'sinks', workspaceId: workspace.id });
    return infoOf(sinkNamed(before, name));
  }

  /** Tries the target, and marks a directory as the sink's. One that a lost database delivered to calls for a hold. */
  private async prepare(workspace: Workspace, sink: Sink): Promise<{ sink: Sink; hold?: Restore }> {
    const { live } = await this.store.load(workspace);
    // Trying it would make the folder of a drive that is away.
    for (const other of live) if (other.target === sink.target) await this.drives.check(workspace, other);
    await this.destinations.open(workspace, sink).probe();
    if (live.some(({ name }) => name === sink.name)) return { sink };
    await this.destinations.driveOf(workspace, sink)?.mark();
    const [former] = await this.formerFolders.in(workspace, sink);
    // It carries on in that folder, where the review finds what it need not send.
    if (former && (former.format ?? sink.format) === sink.format)
      sink = { ...sink, id: former.id, formerName: former.name };
    const drive = this.destinations.driveOf(workspace, sink);
    await drive?.mark();
    return { sink: drive ? { ...sink, mark: sink.id } : sink, hold: former && newRestore(new Date()) };
  }
}
