import { Controller } from '@nestjs/common';
import type { ReplyOf } from '@weir/shared/contracts/api';
import { Serves, Who } from '@weir/shared/tenancy/admission';
import { Intake } from '@weir/shared/tenancy/quotas';
import type { Caller } from '@weir/shared/tenancy/workspaces';

@Controller()
export class QuotasController {
  constructor(private readonly intake: Intake) {}

  @Serves('showQuotas')
  show(@Who() { workspace }: Caller): Promise<ReplyOf<'showQuotas'>> {
    return this.intake.standingOf(workspace);
  }
}
