import { Readable } from 'node:stream';
import { Controller, Res } from '@nestjs/common';
import type { InputOf } from '@weir/shared/contracts/api';
import { Input, Serves, Who } from '@weir/shared/tenancy/admission';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import type { FastifyReply } from 'fastify';
import { tellLeftOut } from './left-out';
import { RowQuery } from './row-query';

@Controller()
export class QueryController {
  constructor(private readonly query: RowQuery) {}

  @Serves('queryRows')
  async queryRows(
    @Who() caller: Caller,
    @Input() query: InputOf<'queryRows'>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { lines, ...leftOut } = await this.query.run(caller, query);
    await tellLeftOut(reply, leftOut)
      .type('application/x-ndjson')
      .send(Readable.from(lines, { objectMode: false }));
  }
}
