import { Controller } from '@nestjs/common';
import type { InputOf, ReplyOf } from '@weir/shared/contracts/api';
import { Input, Serves, Who } from '@weir/shared/tenancy/admission';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import { LimitStore } from './limit-store';
import { Retention } from './retention';

@Controller()
export class RetentionController {
  constructor(
    private readonly retention: Retention,
    private readonly limits: LimitStore,
  ) {}

  @Serves('showRetention')
  show(@Who() { workspace }: Caller): Promise<ReplyOf<'showRetention'>> {
    return this.retention.show(workspace, new Date());
  }

  @Serves('setRetention')
  async set(
    @Who() caller: Caller,
    @Input() change: InputOf<'setRetention'>,
  ): Promise<ReplyOf<'setRetention'>> {
    await this.limits.set(caller, change);
    return this.show(caller);
  }

  @Serves('applyRetention')
  apply(
    @Who() { workspace }: Caller,
    @Input() request: InputOf<'applyRetention'>,
  ): Promise<ReplyOf<'applyRetention'>> {
    return this.retention.sweep(workspace, new Date(), request);
  }
}
