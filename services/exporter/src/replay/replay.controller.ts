import { Controller } from '@nestjs/common';
import type { ReplyOf } from '@weir/shared/contracts/api';
import { countDerived } from '@weir/shared/tenancy/tables';
import { Database } from '@weir/shared/platform/database';
import { EventStore } from '@weir/shared/platform/events';
import { Serves, Who } from '@weir/shared/tenancy/admission';
import { withKey } from '@weir/shared/tenancy/idempotency';
import { type Caller } from '@weir/shared/tenancy/workspaces';
import { Ledger } from '../ledger/ledger';
import { lanesOf } from '../ledger/pass';
import { replayRunReceipts } from '../runs/run-events';
import { SinkStore } from '../sinks/sink-store';

@Controller()
export class ReplayController {
  private readonly events = new EventStore<{ type: 'receipts-replayed'; actor: string }>('exporter');

  constructor(
    private readonly database: Database,
    private readonly sinks: SinkStore,
    private readonly ledger: Ledger,
  ) {}

  /** One transaction, so no sink ever sees its watermark missing. */
  @Serves('replayReceipts')
  replay(@Who() { workspace, actor, key }: Caller): Promise<ReplyOf<'replayReceipts'>> {
    return this.database.transaction(workspace.id, async (tx) => {
      const { live, removed } = await this.sinks.loadIn(tx);
      // In one order for everyone, so that two replays cannot deadlock.
      for (const sink of [...live, ...removed].sort((one, other) => one.id.localeCompare(other.id))) {
        for (const lane of lanesOf(workspace, sink)) await this.ledger.replay(tx, lane);
      }
      await replayRunReceipts(tx);
      await this.events.append(tx, 'replays', [{ type: 'receipts-replayed', actor }]);
      return withKey(tx, key, { rebuilt: await countDerived(tx, 'exporter') });
    });
  }
}
