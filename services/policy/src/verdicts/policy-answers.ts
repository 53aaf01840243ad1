import { Injectable } from '@nestjs/common';
import {
  type LeaseRequest,
  PolicyQuestions,
  type VerdictsAnswer,
  type VerdictsQuestion,
} from '@weir/shared/contracts/privacy';
import { Fence } from '../fence/fence';
import { rulesAlone } from '../rules/policy';
import { PolicyStore } from '../rules/policy-store';
import { Resolving } from './resolving';

/** Called directly by services in this process, and over Kafka by the others. */
@Injectable()
export class PolicyAnswers extends PolicyQuestions {
  override readonly isLocal = true;

  constructor(
    private readonly store: PolicyStore,
    private readonly resolving: Resolving,
    private readonly fence: Fence,
  ) {
    super();
  }

  async verdicts({ workspaceId, subjects, within, alone }: VerdictsQuestion): Promise<VerdictsAnswer> {
    const { stamp, state } = await this.store.load(workspaceId);
    const verdicts = await this.resolving.with(
      workspaceId,
      alone ? rulesAlone(state, alone) : state,
      (resolver) => resolver.verdicts(subjects),
      within,
    );
    return { version: stamp, redact: state.redact, verdicts };
  }

  async holdLease(request: LeaseRequest): Promise<{ granted: boolean }> {
    return { granted: await this.fence.hold(request) };
  }

  async releaseLease(request: LeaseRequest): Promise<{ released: boolean }> {
    return { released: await this.fence.release(request) };
  }
}
