import { Controller } from '@nestjs/common';
import type { InputOf, ReplyOf, SinkReview } from '@weir/shared/contracts/api';
import { Database } from '@weir/shared/platform/database';
import { Input, Serves, Who } from '@weir/shared/tenancy/admission';
import { asProblem } from '@weir/shared/contracts/problems';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { lastStoredBy } from '@weir/shared/store/tables';
import { Passes } from '../ledger/passes';
import type { Sink } from '../sinks/sink';
import { SinkStore } from '../sinks/sink-store';
import { Reconciler } from './reconciler';
import { RowReturn } from './row-return';

@Controller()
export class RestoreController {
  constructor(
    private readonly database: Database,
    private readonly sinks: SinkStore,
    private readonly reconciler: Reconciler,
    private readonly passes: Passes,
    private readonly rowReturn: RowReturn,
  ) {}

  @Serves('restoreRows')
  async restoreRows(
    @Who() { workspace }: Caller,
    @Input() { sink }: InputOf<'restoreRows'>,
  ): Promise<ReplyOf<'restoreRows'>> {
    return { sinks: await this.rowReturn.takeBack(workspace, sink) };
  }

  @Serves('reviewRestore')
  async review(@Who() { workspace }: Caller): Promise<ReplyOf<'reviewRestore'>> {
    const { live, unreviewed } = await this.sinks.load(workspace);
    const held = live.filter(({ heldSince }) => heldSince);
    const restoredAt = unreviewed?.at ?? held[0]?.heldSince ?? null;
    const sinks: SinkReview[] = [];
    for (const sink of held) sinks.push(await this.reviewOf(workspace, sink));
    const lastRowAt = await this.database.transaction(workspace.id, (tx) => lastStoredBy(tx, restoredAt));
    return { restoredAt, lastRowAt: lastRowAt?.toISOString() ?? null, sinks };
  }

  private async reviewOf(workspace: Workspace, sink: Sink): Promise<SinkReview> {
    const outcome = await this.reconciler.reconcile(workspace, sink).then(
      (isReadBack) => ({ isReadBack, problem: null }),
      (error: unknown) => ({ isReadBack: false, problem: asProblem(error).message }),
    );
    const found = (await this.passes.since(workspace, [sink], sink.heldSince!)).flatMap(
      ({ receipt }) => receipt ?? [],
    );
    return {
      sink: sink.name,
      heldSince: sink.heldSince!,
      staysPaused: Boolean(sink.afterHold),
      ...outcome,
      found,
    };
  }
}
