import { Controller, Req } from '@nestjs/common';
import type { ReplyOf } from '@weir/shared/contracts/api';
import { type AdmittedRequest, Serves } from '@weir/shared/tenancy/admission';
import { SignIns } from './sign-ins';

@Controller()
export class SignInsController {
  constructor(private readonly signIns: SignIns) {}

  @Serves('createSignIn')
  create(@Req() { caller, token }: AdmittedRequest): Promise<ReplyOf<'createSignIn'>> {
    return this.signIns.create(caller, token);
  }

  @Serves('redeemSignIn')
  redeem(@Req() { caller, token }: AdmittedRequest): Promise<ReplyOf<'redeemSignIn'>> {
    return this.signIns.redeem(caller, token);
  }

  @Serves('endSignIn')
  end(@Req() { caller, token }: AdmittedRequest): Promise<ReplyOf<'endSignIn'>> {
    return this.signIns.end(caller, token);
  }
}
