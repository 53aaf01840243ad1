import { Controller } from '@nestjs/common';
import type { InputOf, ReplyOf } from '@weir/shared/contracts/api';
import { Input, Serves, Who } from '@weir/shared/tenancy/admission';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import { ObjectRepairs } from '../repair/object-repairs';
import { ReceiptList } from './receipt-list';
import { Receipts } from './receipts';

@Controller()
export class ReceiptsController {
  constructor(
    private readonly receipts: Receipts,
    private readonly listing: ReceiptList,
    private readonly repairs: ObjectRepairs,
  ) {}

  @Serves('listReceipts')
  list(
    @Who() { workspace }: Caller,
    @Input() query: InputOf<'listReceipts'>,
  ): Promise<ReplyOf<'listReceipts'>> {
    return this.listing.list(workspace, query);
  }

  @Serves('verifyReceipts')
  verify(
    @Who() { workspace }: Caller,
    @Input() { sink }: InputOf<'verifyReceipts'>,
  ): Promise<ReplyOf<'verifyReceipts'>> {
    return this.receipts.verify(workspace, sink);
  }

  @Serves('repairReceipts')
  repair(
    @Who() caller: Caller,
    @Input() request: InputOf<'repairReceipts'>,
  ): Promise<ReplyOf<'repairReceipts'>> {
    return this.repairs.repair(caller, request);
  }
}
