import { Controller } from '@nestjs/common';
import type { SinkGap, InputOf } from '@weir/shared/contracts/api';
import { Database } from '@weir/shared/platform/database';
import { Input, Serves, Who } from '@weir/shared/tenancy/admission';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import { readGaps } from '../ledger/gaps';

@Controller()
export class GapsController {
  constructor(private readonly database: Database) {}

  @Serves('listGaps')
  list(@Who() { workspace }: Caller, @Input() { sink }: InputOf<'listGaps'>): Promise<SinkGap[]> {
    return this.database.transaction(workspace.id, (tx) => readGaps(tx, sink));
  }
}
