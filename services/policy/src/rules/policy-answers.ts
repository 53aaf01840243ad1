import { Injectable } from '@nestjs/common';
import {
  EXPLAIN_DIRECTORIES,
  HOLD_LEASE,
  LIST_DIRECTORY_RULES,
  RELEASE_LEASE,
  VERDICTS,
  type VerdictsAnswer,
  type VerdictsQuestion,
} from '@weir/shared/contracts/questions';
import { Answers } from '@weir/shared/platform/questions';
import { Fence } from './fence';
import { rulesAlone } from './policy';
import { PolicyStore } from './policy-store';
import { Resolvers } from '../verdicts/resolvers';

/** Answers the other services' questions about the rules. */
@Injectable()
export class PolicyAnswers {
  constructor(
    private readonly store: PolicyStore,
    private readonly resolvers: Resolvers,
    fence: Fence,
    answers: Answers,
  ) {
    answers.on(VERDICTS, (question) => this.verdicts(question));
    answers.on(HOLD_LEASE, async (request) => ({ granted: await fence.hold(request) }));
    answers.on(RELEASE_LEASE, async (request) => ({ released: await fence.release(request) }));
    answers.on(LIST_DIRECTORY_RULES, async ({ workspaceId }) => {
      const { state } = await store.load(workspaceId);
      return { default: state.default, rules: [...state.directories] };
    });
    answers.on(EXPLAIN_DIRECTORIES, async ({ workspaceId, directories }) => {
      const { state } = await store.load(workspaceId);
      return resolvers.with(workspaceId, state, (resolver) =>
        directories.map((one) => resolver.explain(one)),
      );
    });
  }

  async verdicts({ workspaceId, subjects, within, alone }: VerdictsQuestion): Promise<VerdictsAnswer> {
    const { stamp, state } = await this.store.load(workspaceId);
    const verdicts = await this.resolvers.with(
      workspaceId,
      alone ? rulesAlone(state, alone) : state,
      (resolver) => resolver.verdicts(subjects),
      within,
    );
    return { version: stamp, redact: state.redact, verdicts };
  }
}
