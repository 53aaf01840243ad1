import { Injectable } from '@nestjs/common';
import type { InputOf, ReplyOf, Rule, RuleTarget } from '@weir/shared/contracts/api';
import type { PrivacyClass, Subject } from '@weir/shared/contracts/privacy';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import { Fence } from './fence';
import { Resolvers } from '../verdicts/resolvers';
import {
  canonicalRule,
  changeSettings,
  classOfRule,
  type Effects,
  effectsOf,
  type Policy,
  type PolicyEvent,
  setRule,
  unsetRule,
} from './policy';
import { PolicyStore } from './policy-store';

/** Changes the rules. A change returns only when no delivery can still act on the rules before it. */
@Injectable()
export class RuleEditor {
  constructor(
    private readonly store: PolicyStore,
    private readonly fence: Fence,
    private readonly resolvers: Resolvers,
  ) {}

  async set({ workspace, actor }: Caller, request: Rule): Promise<ReplyOf<'setRule'>> {
    const rule = { ...canonicalRule(request), class: request.class };
    const { before, after } = await this.change(workspace.id, (policy) => setRule(policy, rule, actor));
    return { ...rule, ...(await this.effectsOn(workspace.id, rule, before, after)) };
  }

  async unset({ workspace, actor }: Caller, request: RuleTarget): Promise<ReplyOf<'unsetRule'>> {
    const rule = canonicalRule(request);
    const { before, after } = await this.change(workspace.id, (policy) => unsetRule(policy, rule, actor));
    return {
      ...rule,
      class: classOfRule(before, rule)!,
      ...(await this.effectsOn(workspace.id, rule, before, after)),
    };
  }

  async changeSettings(
    { workspace, actor }: Caller,
    change: InputOf<'changePolicySettings'>,
  ): Promise<ReplyOf<'changePolicySettings'>> {
    const { before, after } = await this.change(workspace.id, (policy) =>
      changeSettings(policy, change, actor),
    );
    return { default: after.default, redact: after.redact, ...effectsOf(before.default, after.default) };
  }

  private async change(
    workspaceId: string,
    decision: (policy: Policy) => PolicyEvent[],
  ): Promise<{ before: Policy; after: Policy }> {
    const { version, before, state } = await this.store.decide(workspaceId, decision);
    await this.fence.waitForLeasesBefore(workspaceId, version);
    return { before, after: state };
  }

  /** Judging also records a sighting of the directory, so that the rule outlives a link in its path. */
  private async effectsOn(
    workspaceId: string,
    { kind, target }: RuleTarget,
    before: Policy,
    after: Policy,
  ): Promise<Effects> {
    const subject: Subject = `${kind === 'directory' ? 'cwd' : kind}:${target}`;
    const classUnder = (policy: Policy): Promise<PrivacyClass | null> =>
      this.resolvers.with(workspaceId, policy, (resolver) => resolver.verdict(subject).class);
    return effectsOf(await classUnder(before), await classUnder(after));
  }
}
