import { Controller, Res } from '@nestjs/common';
import type { InputOf, ReplyOf } from '@weir/shared/contracts/api';
import { Input, Serves, Who } from '@weir/shared/tenancy/admission';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import type { FastifyReply } from 'fastify';
import { tellLeftOut } from '../rows/left-out';
import { UsageQuery } from './usage-query';

@Controller()
export class UsageController {
  constructor(private readonly query: UsageQuery) {}

  @Serves('usage')
  async usage(
    @Who() caller: Caller,
    @Input() query: InputOf<'usage'>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<ReplyOf<'usage'>> {
    const { lines, ...leftOut } = await this.query.run(caller, query);
    void tellLeftOut(reply, leftOut);
    return lines;
  }
}
