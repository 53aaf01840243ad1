import { Controller, Optional } from '@nestjs/common';
import type { ReplyOf } from '@weir/shared/contracts/api';
import { Serves } from '@weir/shared/tenancy/admission';
import { Safeguards } from '@weir/shared/contracts/safeguards';
import { SafeguardKeeper } from './safeguard-keeper';

@Controller()
export class SafeguardsController {
  constructor(
    private readonly keeper: SafeguardKeeper,
    @Optional() private readonly safeguards?: Safeguards,
  ) {}

  /** Rewrites safeguard files that were damaged while this process ran. A restart does the same. */
  @Serves('repairSafeguards')
  async repair(): Promise<ReplyOf<'repairSafeguards'>> {
    this.safeguards?.readFiles();
    const written = [...(this.safeguards?.lacking ?? [])];
    await this.keeper.keepAll();
    return { written };
  }
}
