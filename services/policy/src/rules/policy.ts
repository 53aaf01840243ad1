import type { ErasureTarget, InputOf, ReplyOf, Rule, RuleTarget } from '@weir/shared/contracts/api';
import { ruleDirectory } from '@weir/shared/contracts/paths';
import { isStricter, knownClass, type PrivacyClass } from '@weir/shared/contracts/privacy';
import { Problem } from '@weir/shared/contracts/problems';
import { ruleKey, type Rules } from '../resolver';

export interface Policy extends Rules {
  /** The sequence number of the last event that was applied. */
  version: number;
  setAt: ReadonlyMap<string, number>;
  redact: boolean;
  /** The erasures whose rows are not all gone yet. Nothing is delivered while there is one. */
  erasing: readonly string[];
}

export type PolicyEvent =
  | ({ type: 'rule-set'; actor: string } & Rule)
  | ({ type: 'rule-unset'; actor: string } & RuleTarget)
  | { type: 'default-set'; actor: string; class: PrivacyClass }
  | { type: 'redaction-set'; actor: string; redact: boolean }
  | { type: 'erasure-begun'; actor: string; id: string; kind: ErasureTarget['kind'] }
  | { type: 'erasure-applied'; id: string; erased: Record<string, number> };

export const INITIAL_POLICY: Policy = {
  version: 0,
  setAt: new Map(),
  default: 'full',
  redact: true,
  erasing: [],
  directories: new Map(),
  sources: new Map(),
  sessions: new Map(),
};

const RULES_OF = { directory: 'directories', source: 'sources', session: 'sessions' } as const;

export function evolve(before: Policy, event: PolicyEvent): Policy {
  const policy = { ...before, version: before.version + 1 };
  if (event.type === 'default-set') {
    const setAt = new Map(policy.setAt).set(ruleKey('default'), policy.version);
    return { ...policy, default: knownClass(event.class), setAt };
  }
  if (event.type === 'redaction-set') return { ...policy, redact: event.redact };
  if (event.type === 'erasure-begun') return { ...policy, erasing: [...policy.erasing, event.id] };
  if (event.type === 'erasure-applied')
    return { ...policy, erasing: policy.erasing.filter((id) => id !== event.id) };
  const rules = new Map(policy[RULES_OF[event.kind]]);
  const setAt = new Map(policy.setAt);
  if (event.type === 'rule-set') {
    rules.set(event.target, knownClass(event.class));
    setAt.set(ruleKey(event.kind, event.target), policy.version);
  } else {
    rules.delete(event.target);
    setAt.delete(ruleKey(event.kind, event.target));
  }
  return { ...policy, [RULES_OF[event.kind]]: rules, setAt };
}

/** The one spelling under which a rule is kept. */
export function canonicalRule({ kind, target }: RuleTarget): RuleTarget {
  if (kind !== 'directory') return { kind, target: target.trim().toLowerCase() };
  const directory = ruleDirectory(target);
  if (directory === undefined)
    throw new Problem(400, 'invalid-directory', `${target} is not an absolute path.`);
  return { kind, target: directory };
}

/** Rules under which exactly what an erasure covers is `ignore`. `full` rules beneath the target still apply. */
export function rulesAlone({ directories }: Policy, rule: RuleTarget): Rules {
  const { kind, target } = canonicalRule(rule);
  const holes = [...directories].filter(([, privacyClass]) => privacyClass === 'full');
  const alone = { ...INITIAL_POLICY, directories: new Map(holes), isErasing: true };
  return evolve(alone, { type: 'rule-set', kind, target, class: 'ignore', actor: '' });
}

export function classOfRule(policy: Policy, { kind, target }: RuleTarget): PrivacyClass | undefined {
  return policy[RULES_OF[kind]].get(target);
}

export function listRules(policy: Policy): Rule[] {
  return (['directory', 'source', 'session'] as const).flatMap((kind) =>
    [...policy[RULES_OF[kind]]]
      .sort()
      .map(([target, privacyClass]) => ({ kind, target, class: privacyClass })),
  );
}

export function setRule(policy: Policy, rule: Rule, actor: string): PolicyEvent[] {
  return classOfRule(policy, rule) === rule.class ? [] : [{ type: 'rule-set', ...rule, actor }];
}

export function unsetRule(policy: Policy, rule: RuleTarget, actor: string): PolicyEvent[] {
  if (classOfRule(policy, rule) === undefined) {
    throw new Problem(
      404,
      'rule-not-found',
      `There is no rule on the ${rule.kind} ${rule.target}. See "weir policy list".`,
    );
  }
  return [{ type: 'rule-unset', ...rule, actor }];
}

export function changeSettings(
  policy: Policy,
  change: InputOf<'changePolicySettings'>,
  actor: string,
): PolicyEvent[] {
  const { default: privacyClass = policy.default, redact = policy.redact } = change;
  const events: PolicyEvent[] = [];
  if (privacyClass !== policy.default) events.push({ type: 'default-set', class: privacyClass, actor });
  if (redact !== policy.redact) events.push({ type: 'redaction-set', redact, actor });
  return events;
}

export type Effects = Pick<ReplyOf<'setRule'>, 'loosened' | 'liftedIgnore'>;

/** Whether going from one class to the other can let out rows that were withheld, or let in ignored ones. */
export function effectsOf(before: PrivacyClass | null, after: PrivacyClass | null): Effects {
  const isLooser = before !== null && after !== null && isStricter(before, after);
  return {
    loosened: isLooser && after === 'full',
    liftedIgnore: (isLooser && before === 'ignore') || undefined,
  };
}
