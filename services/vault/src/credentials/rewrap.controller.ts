import { Controller } from '@nestjs/common';
import type { ReplyOf } from '@weir/shared/contracts/api';
import { Serves, Who } from '@weir/shared/tenancy/admission';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import { Rewrap } from './rewrap';

@Controller()
export class RewrapController {
  constructor(private readonly rewrap: Rewrap) {}

  @Serves('rewrapVault')
  run(@Who() { actor }: Caller): Promise<ReplyOf<'rewrapVault'>> {
    return this.rewrap.run(actor);
  }
}
