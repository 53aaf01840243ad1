import { Controller } from '@nestjs/common';
import type { InputOf, ReplyOf } from '@weir/shared/contracts/api';
import { Input, Serves, Who } from '@weir/shared/tenancy/admission';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import { AccessTokens } from './tokens';

@Controller()
export class TokensController {
  constructor(private readonly tokens: AccessTokens) {}

  @Serves('createToken')
  create(@Who() caller: Caller, @Input() request: InputOf<'createToken'>): Promise<ReplyOf<'createToken'>> {
    return this.tokens.create(caller, request);
  }

  @Serves('listTokens')
  list(@Who() caller: Caller): Promise<ReplyOf<'listTokens'>> {
    return this.tokens.list(caller);
  }

  @Serves('revokeToken')
  revoke(@Who() caller: Caller, @Input() { id }: InputOf<'revokeToken'>): Promise<ReplyOf<'revokeToken'>> {
    return this.tokens.revoke(caller, id);
  }
}
