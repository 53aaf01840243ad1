import { Controller } from '@nestjs/common';
import type { ReplyOf } from '@weir/shared/contracts/api';
import { Serves, Who } from '@weir/shared/tenancy/admission';
import { QuotaLimiter } from '@weir/shared/tenancy/quotas';
import type { Caller } from '@weir/shared/tenancy/workspaces';

@Controller()
export class QuotasController {
  constructor(private readonly limiter: QuotaLimiter) {}

  @Serves('showQuotas')
  show(@Who() { workspace }: Caller): Promise<ReplyOf<'showQuotas'>> {
    return this.limiter.limitsAndUsage(workspace);
  }
}
