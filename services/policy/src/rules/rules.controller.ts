import { Controller } from '@nestjs/common';
import type { InputOf, ReplyOf } from '@weir/shared/contracts/api';
import { Input, Serves, Who } from '@weir/shared/tenancy/admission';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import { Resolvers } from '../verdicts/resolvers';
import { listRules } from './policy';
import { PolicyStore } from './policy-store';
import { RuleEditor } from './rule-editor';

@Controller()
export class RulesController {
  constructor(
    private readonly store: PolicyStore,
    private readonly rules: RuleEditor,
    private readonly resolvers: Resolvers,
  ) {}

  @Serves('listPolicy')
  async list(@Who() { workspace }: Caller): Promise<ReplyOf<'listPolicy'>> {
    return listRules((await this.store.load(workspace.id)).state);
  }

  @Serves('setRule')
  set(@Who() caller: Caller, @Input() rule: InputOf<'setRule'>): Promise<ReplyOf<'setRule'>> {
    return this.rules.set(caller, rule);
  }

  @Serves('unsetRule')
  unset(@Who() caller: Caller, @Input() rule: InputOf<'unsetRule'>): Promise<ReplyOf<'unsetRule'>> {
    return this.rules.unset(caller, rule);
  }

  @Serves('showPolicySettings')
  async showSettings(@Who() { workspace }: Caller): Promise<ReplyOf<'showPolicySettings'>> {
    const { state } = await this.store.load(workspace.id);
    return { default: state.default, redact: state.redact };
  }

  @Serves('changePolicySettings')
  changeSettings(
    @Who() caller: Caller,
    @Input() change: InputOf<'changePolicySettings'>,
  ): Promise<ReplyOf<'changePolicySettings'>> {
    return this.rules.changeSettings(caller, change);
  }

  @Serves('explainDirectory')
  async explain(
    @Who() { workspace }: Caller,
    @Input() { dir }: InputOf<'explainDirectory'>,
  ): Promise<ReplyOf<'explainDirectory'>> {
    const { state } = await this.store.load(workspace.id);
    return this.resolvers.with(workspace.id, state, (resolver) => resolver.explain(dir));
  }
}
