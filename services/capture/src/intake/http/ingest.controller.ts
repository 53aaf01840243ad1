import { Controller, Req } from '@nestjs/common';
import type { ReplyOf } from '@weir/shared/contracts/api';
import { type AdmittedRequest, Serves, Who } from '@weir/shared/tenancy/admission';
import { keyOf, SavesOwnKey } from '@weir/shared/tenancy/idempotency';
import { DataKey } from '@weir/shared/platform/sealing';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import { Ingester } from './ingester';
import { MemoryBudget } from '../../store/memory-budget';

@Controller()
export class IngestController {
  constructor(
    private readonly ingester: Ingester,
    private readonly dataKey: DataKey,
    private readonly budget: MemoryBudget,
  ) {}

  @Serves('postRows')
  @SavesOwnKey()
  postRows(@Who() caller: Caller, @Req() request: AdmittedRequest): Promise<ReplyOf<'postRows'>> {
    return this.budget.holdRequest(request, (body) =>
      this.ingester.ingest(caller, body, keyOf(request, this.dataKey)),
    );
  }
}
