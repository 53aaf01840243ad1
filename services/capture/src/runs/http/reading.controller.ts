import { Controller, Res } from '@nestjs/common';
import type { InputOf, ReplyOf } from '@weir/shared/contracts/api';
import { Input, Serves, Who } from '@weir/shared/tenancy/admission';
import { WITHHELD_HEADER } from '@weir/shared/contracts/routes';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import type { FastifyReply } from 'fastify';
import { RunQuery } from '../reading/run-query';
import { StepQuery } from '../reading/step-query';

@Controller()
export class ReadingController {
  constructor(
    private readonly query: RunQuery,
    private readonly steps: StepQuery,
  ) {}

  @Serves('listRuns')
  async listRuns(
    @Who() caller: Caller,
    @Input() filter: InputOf<'listRuns'>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<ReplyOf<'listRuns'>> {
    const { runs, withheld } = await this.query.list(caller, filter);
    void reply.header(WITHHELD_HEADER, withheld);
    return runs;
  }

  @Serves('showRun')
  showRun(@Who() caller: Caller, @Input() input: InputOf<'showRun'>): Promise<ReplyOf<'showRun'>> {
    return this.query.show(caller, input);
  }

  @Serves('listSteps')
  listSteps(@Who() caller: Caller, @Input() input: InputOf<'listSteps'>): Promise<ReplyOf<'listSteps'>> {
    return this.steps.steps(caller, input);
  }

  @Serves('listRewards')
  listRewards(
    @Who() caller: Caller,
    @Input() input: InputOf<'listRewards'>,
  ): Promise<ReplyOf<'listRewards'>> {
    return this.steps.rewards(caller, input);
  }
}
