import { composed, foldedKeys, isWindows, type Path, UNC_ROOT } from '@weir/shared/contracts/paths';
import { isStricter, knownClass, type PrivacyClass } from '@weir/shared/contracts/privacy';
import { distributionOf, isDrive, shortened, shortestName } from '../paths/aliases';
import { atMostLocalOnly, type Reason, strictest } from '../causes';
import { PathTree } from '../paths/path-tree';
import { ruleKey, type Rules } from './rules';
import type { Speller, Spelling } from '../disk/spellings';

/** A rule, under one spelling of its directory. */
export interface RuleMatch {
  reason: Reason;
  class: PrivacyClass;
  path: Path;
  /** The directory's shortest name, under which the rule is filed. */
  shortest: Path;
  /** How many names of the path that was asked about lead to its directory. */
  depth: number;
  isCurrent: boolean;
  /** The rule's directory as it was written. */
  given: Path;
}

export class DirectoryRules {
  readonly tree = new PathTree<RuleMatch>();

  constructor(rules: Iterable<[directory: string, PrivacyClass]>, speller: Speller, setAt?: Rules['setAt']) {
    for (const [directory, name] of rules) {
      const since = setAt?.get(ruleKey('directory', directory));
      const reason: Reason = { by: 'rule', at: directory, class: knownClass(name), since };
      let given: Path | undefined;
      for (const { path, standing, isAlias } of speller.spellNamed(directory)) {
        given ??= path;
        if (isAlias || (standing === 'twin' && reason.class === 'full')) continue;
        const shortest = shortestName(path);
        const depth = shortest.names.length;
        const match = {
          reason,
          class: reason.class,
          path,
          shortest,
          depth,
          isCurrent: standing === 'current',
          given,
        };
        this.tree.grow(foldedKeys(shortest)).values.push(match);
      }
    }
  }

  all(): RuleMatch[] {
    return this.tree.all();
  }

  /** From the widest to the deepest, under any alias. */
  covering(path: Path): RuleMatch[] {
    const rules = this.coveringAs(path, path);
    if (!isDrive(path)) return rules;
    // Only under WSL are drives in /mnt, so a rule on that is a guess.
    const onMounts = this.tree.find(['/', 'mnt'])?.values.filter((rule) => rule.class !== 'full') ?? [];
    const guessed = onMounts.map((rule): RuleMatch => {
      return { ...rule, class: 'local-only', reason: atMostLocalOnly(rule.reason), depth: -1 };
    });
    return guessed.length > 0 ? [...guessed, ...rules] : rules;
  }

  /** The deepest rule. At a former target of a rule's link it only tightens, unless the path came by a former link. */
  deciding({ path, standing }: Spelling, fallback: PrivacyClass): RuleMatch | undefined {
    const rules = this.withoutIntruders(this.covering(path));
    const ever = deepest(rules);
    if (!ever || ever.isCurrent || standing === 'former') return ever;
    const today = deepest(rules.filter((rule) => rule.isCurrent));
    return isStricter(ever.class, today?.class ?? fallback) ? ever : today;
  }

  private coveringAs(name: Path, asked: Path): RuleMatch[] {
    const shorter = shortened(name);
    const own = shorter ? { root: name.root, names: name.names.slice(0, shorter.prefixNames - 1) } : name;
    const rules = this.tree.along(own).filter((rule) => rule.class !== 'full' || opens(rule, own, asked));
    if (!shorter) return rules;
    const shift = name.names.length - shorter.path.names.length;
    const deeper = this.coveringAs(shorter.path, asked).map((rule) => ({
      ...rule,
      depth: rule.depth + shift,
    }));
    return [...rules, ...deeper.filter(({ depth }) => depth >= shorter.prefixNames)];
  }

  /** A looser rule overrides only the rules that it was written beneath, wherever its link leads. */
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

function deepest(rules: RuleMatch[]): RuleMatch | undefined {
  const last = rules.at(-1);
  return last && strictest(rules.filter((rule) => rule.depth === last.depth));
}

/**
 * Whether a `full` rule applies. On a POSIX path it is case-sensitive. On a network share it opens no POSIX path, and
 * in a WSL distribution no share or other distribution. `path` is an alias of `asked`, or a prefix of one.
 */
function opens({ path: written, shortest }: RuleMatch, path: Path, asked: Path): boolean {
  if (isWindows(shortest)) {
    if (path.root === '/') return false;
    if (isWindows(written) || isWindows(asked)) return true;
  } else if (written !== shortest) {
    const [own, other] = [distributionOf(written), distributionOf(asked)];
    if (path.root === UNC_ROOT || (own !== undefined && other !== undefined && own !== other)) return false;
    if (isWindows(written)) return true;
  }
  return shortest.names.every((name, index) => {
    const other = path.names[index] ?? '';
    return name === other || composed(name) === composed(other);
  });
}
