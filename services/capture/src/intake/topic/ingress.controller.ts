import { Controller, Optional } from '@nestjs/common';
import type { DeadLetter, ReplyOf } from '@weir/shared/contracts/api';
import { Serves, Who } from '@weir/shared/tenancy/admission';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import { RowTopics } from '@weir/shared/platform/topics';
import { DeadLetters } from './dead-letters';

@Controller()
export class IngressController {
  constructor(
    private readonly deadLetters: DeadLetters,
    @Optional() private readonly topics?: RowTopics,
  ) {}

  @Serves('ingressStatus')
  async status(@Who() { workspace }: Caller): Promise<ReplyOf<'ingressStatus'>> {
    const letters = await this.deadLetters.list(workspace);
    const topic = this.topics?.inName(workspace) ?? null;
    return { topic, deadLetters: letters.length, newest: letters[0] ?? null };
  }

  @Serves('listDeadLetters')
  list(@Who() { workspace }: Caller): Promise<DeadLetter[]> {
    return this.deadLetters.list(workspace);
  }
}
