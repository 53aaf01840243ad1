import { composed, foldedKeys, isWindows, type Path } from '@weir/shared/paths';
import { isStricter, knownClass, type PrivacyClass } from '@weir/shared/privacy';
import { type Reason, strictest } from './causes';
import { PathTree } from './path-tree';
import { ruleKey, type Rules } from './rules';
import type { Speller, Spelling } from './spellings';

/** A rule, under one spelling of its directory. */
export interface RuleMatch {
  reason: Reason;
  class: PrivacyClass;
  path: Path;
  isCurrent: boolean;
  /** The rule's directory as it was written. */
  given: Path;
}

/** Directory rules, found under any spelling of their directories. */
export class DirectoryRules {
  readonly tree = new PathTree<RuleMatch>();

  constructor(rules: Iterable<[directory: string, PrivacyClass]>, speller: Speller, setAt?: Rules['setAt']) {
    for (const [directory, name] of rules) {
      const since = setAt?.get(ruleKey('directory', directory));
      const reason: Reason = { by: 'rule', at: directory, class: knownClass(name), since };
      let given: Path | undefined;
      for (const { path, standing } of speller.spellNamed(directory)) {
        given ??= path;
        if (standing === 'twin' && reason.class === 'full') continue;
        const match = { reason, class: reason.class, path, isCurrent: standing === 'current', given };
        this.tree.grow(foldedKeys(path)).values.push(match);
      }
    }
  }

  all(): RuleMatch[] {
    return this.tree.all();
  }

  /** From the widest to the deepest. */
  covering(path: Path): RuleMatch[] {
    return this.tree.along(path).filter((rule) => rule.class !== 'full' || opens(rule.path, path));
  }

  /** The deepest rule. Where a rule's link used to point, it tightens, but opens only to rows that came that way. */
  deciding({ path, standing }: Spelling, fallback: PrivacyClass): RuleMatch | undefined {
    const rules = this.withoutIntruders(this.covering(path));
    const ever = deepest(rules);
    if (!ever || ever.isCurrent || standing === 'former') return ever;
    const today = deepest(rules.filter((rule) => rule.isCurrent));
    return isStricter(ever.class, today?.class ?? fallback) ? ever : today;
  }

  /** A rule is a hole only in the rules that it was written beneath, wherever its link leads. */
  private withoutIntruders(rules: RuleMatch[]): RuleMatch[] {
    const kept: RuleMatch[] = [];
    for (const rule of rules) {
      const wider = rule.path === rule.given ? undefined : deepest(kept);
      const intrudes =
        wider !== undefined &&
        isStricter(wider.class, rule.class) &&
        !this.covering(rule.given).some(({ reason }) => reason === wider.reason);
      if (!intrudes) kept.push(rule);
    }
    return kept;
  }
}

export function depthOf(rule: RuleMatch): number {
  return rule.path.names.length;
}

function deepest(rules: RuleMatch[]): RuleMatch | undefined {
  const last = rules.at(-1);
  return last && strictest(rules.filter((rule) => depthOf(rule) === depthOf(last)));
}

/** A `full` rule on a POSIX path minds letter case, and one on a Windows path opens no POSIX path. */
function opens(rule: Path, path: Path): boolean {
  if (isWindows(rule)) return path.root !== '/';
  return rule.names.every((name, index) => {
    const other = path.names[index] ?? '';
    return name === other || composed(name) === composed(other);
  });
}
