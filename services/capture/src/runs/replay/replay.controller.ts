import { Controller } from '@nestjs/common';
import type { ReplyOf } from '@weir/shared/contracts/api';
import { countDerived } from '@weir/shared/tenancy/tables';
import { Database } from '@weir/shared/platform/database';
import { EventStore } from '@weir/shared/platform/events';
import { Serves, Who } from '@weir/shared/tenancy/admission';
import { withKey } from '@weir/shared/tenancy/idempotency';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import { replayRuns } from '../projection/project';

@Controller()
export class RunReplayController {
  private readonly events = new EventStore<{ type: 'runs-replayed'; actor: string }>('capture');

  constructor(private readonly database: Database) {}

  /** One transaction, so readers see the old tables until the new ones are whole. */
  @Serves('replayRuns')
  replay(@Who() { workspace, actor, key }: Caller): Promise<ReplyOf<'replayRuns'>> {
    return this.database.transaction(workspace.id, async (tx) => {
      await replayRuns(tx, workspace);
      await this.events.append(tx, 'replays', [{ type: 'runs-replayed', actor }]);
      return withKey(tx, key, { rebuilt: await countDerived(tx, 'capture') });
    });
  }
}
