import { Injectable, Optional } from '@nestjs/common';
import { Problem } from '@weir/shared/contracts/problems';
import { Settings } from '@weir/shared/platform/settings';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { RowTopics } from '@weir/shared/platform/topics';
import { HttpSenders } from '@weir/shared/platform/vault';
import type { Content, Destination, Drive } from './destination';
import { kindFor, kindOf } from './kinds';
import type { Sink } from './sink';
import type { KindOption, SinkContext } from './sink-kind';

/** Connects a sink to its back end. */
@Injectable()
export class Destinations {
  constructor(
    private readonly settings: Settings,
    private readonly senders: HttpSenders,
    @Optional() private readonly topics?: RowTopics,
  ) {}

  /** The sink as it is kept, if its kind can serve what was asked for. */
  async setUp(workspace: Workspace, asked: Omit<Sink, 'kind'>): Promise<Sink> {
    const kind = kindFor(asked.target);
    const given: Partial<Record<KindOption, unknown>> = { ...asked, format: asked.format !== 'jsonl' };
    const stray = (['format', 'credential', 'endpoint', 'region'] as const).find(
      (option) => given[option] && !kind.takes.includes(option),
    );
    if (stray)
      throw new Problem(400, 'invalid-option', `A ${kind.name} sink takes no --${stray}. Leave it out.`);
    const sink: Sink = { ...asked, kind: kind.name };
    const context = this.contextOf(workspace, sink);
    return kind.setUp(sink, context, await context.credential());
  }

  open(workspace: Workspace, sink: Sink): Destination {
    return kindOf(sink).open(sink, this.contextOf(workspace, sink));
  }

  openForRuns(workspace: Workspace, sink: Sink): Destination<Content> {
    const destination = kindOf(sink).openForRuns?.(sink, this.contextOf(workspace, sink));
    if (destination) return destination;
    const message = `A ${sink.kind} sink gets runs only as rows. Name a dir, s3 or webhook sink.`;
    throw new Problem(400, 'runs-not-supported', message);
  }

  driveOf(workspace: Workspace, sink: Sink): Drive | undefined {
    return kindOf(sink).drive?.(sink, this.contextOf(workspace, sink));
  }

  private contextOf(workspace: Workspace, { credential }: Sink): SinkContext {
    const { settings, topics, senders } = this;
    return {
      workspace,
      settings,
      topics,
      sender: { send: (request) => senders.send(workspace.id, credential, request) },
      credential: async () =>
        credential === undefined ? undefined : senders.describe(workspace.id, credential),
    };
  }
}
