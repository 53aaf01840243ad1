import { folded } from '@weir/shared/contracts/paths';
import { knownClass } from '@weir/shared/contracts/privacy';
import { type Reason, strictest } from '../causes';
import { ruleKey, type Rules } from './rules';

export function latestPrivateRule(rules: Rules): { since?: number } | undefined {
  const classes = [
    [ruleKey('default'), rules.default],
    ...[...rules.directories].map(([target, name]) => [ruleKey('directory', target), name]),
    ...[...rules.sources].map(([target, name]) => [ruleKey('source', target), name]),
    ...[...rules.sessions].map(([target, name]) => [ruleKey('session', target), name]),
  ];
  return classes
    .filter(([, name]) => name !== 'full')
    .map(([key]) => ({ since: rules.setAt?.get(key!) }))
    .sort((one, other) => (other.since ?? 0) - (one.since ?? 0))[0];
}

/** Rules are stored with trimmed names, so a row's name must be trimmed too. */
export function nameKey(name: string): string {
  return folded(name.trim());
}

export function byName(rules: Rules, kind: 'source' | 'session'): Map<string, Reason> {
  const reasons = new Map<string, Reason>();
  for (const [at, name] of rules[`${kind}s`]) {
    const since = rules.setAt?.get(ruleKey(kind, at));
    const reason: Reason = { by: `${kind}-rule`, at, class: knownClass(name), since };
    reasons.set(nameKey(at), strictest([reasons.get(nameKey(at)), reason]) ?? reason);
  }
  return reasons;
}
