import type { Rule, RuleTarget } from '@weir/shared/contracts/api';
import { isWithin } from '@weir/shared/contracts/paths';
import { isStricter, type PrivacyClass } from '@weir/shared/contracts/privacy';
import { changeSettings, listRules, type Policy, type PolicyEvent, setRule } from './policy';

export interface KeptRules {
  /** The database has committed at least this version. */
  version: number;
  default: PrivacyClass;
  redact: boolean;
  rules: Rule[];
}

export function keptRulesOf(policy: Policy): KeptRules {
  return {
    version: policy.version,
    default: policy.default,
    redact: policy.redact,
    rules: listRules(policy),
  };
}

/** Merges two sets of rules so that nothing is looser than under either. The version is that of `one`. */
export function stricterOf(one: KeptRules, other: KeptRules): KeptRules {
  const both = {
    version: one.version,
    default: isStricter(other.default, one.default) ? other.default : one.default,
    redact: one.redact || other.redact,
  };
  const sides = [one, other].map((kept) => ({ kept, own: byKey(kept.rules) }));
  const rules = [...byKey([...one.rules, ...other.rules])].flatMap(([key, rule]): Rule[] => {
    const [first, second] = sides.map(({ kept, own }) => own.get(key)?.class ?? inherited(kept, rule));
    const strictest = isStricter(second!, first!) ? second! : first!;
    // A `full` rule can open more than it seems to, so it stays only if both have it.
    if (strictest === 'full' && !sides.every(({ own }) => own.has(key))) return [];
    return [{ ...rule, class: strictest }];
  });
  return { ...both, rules };
}

export function eventsToReach(policy: Policy, wanted: KeptRules, actor: string): PolicyEvent[] {
  const kept = byKey(wanted.rules);
  return [
    ...changeSettings(policy, wanted, actor),
    ...listRules(policy)
      .filter((rule) => !kept.has(keyOf(rule)))
      .map(({ kind, target }): PolicyEvent => ({ type: 'rule-unset', kind, target, actor })),
    ...wanted.rules.flatMap((rule) => setRule(policy, rule, actor)),
  ];
}

/** The class of something that has no rule of its own. */
function inherited(kept: KeptRules, { kind, target }: RuleTarget): PrivacyClass {
  if (kind !== 'directory') return 'full';
  const above = kept.rules.filter((rule) => rule.kind === kind && isWithin(rule.target, target));
  return above.sort((one, other) => other.target.length - one.target.length)[0]?.class ?? kept.default;
}

function keyOf({ kind, target }: RuleTarget): string {
  return `${kind}:${target}`;
}

function byKey(rules: Rule[]): Map<string, Rule> {
  return new Map(rules.map((rule) => [keyOf(rule), rule]));
}
