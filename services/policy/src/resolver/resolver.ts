import { folded, parsePath } from '@weir/shared/paths';
import {
  ANYWHERE,
  type Cause,
  knownClass,
  type PrivacyClass,
  splitSubject,
  type Subject,
  type SubjectKind,
  type Verdict,
} from '@weir/shared/privacy';
import { AlikePaths, type Likeness } from './alike-paths';
import { type Reason, strictest } from './causes';
import { DirectoryJudge } from './directory-judge';
import { DirectoryRules } from './directory-rules';
import { alternatives, isGlob } from './globs';
import type { PathTree } from './path-tree';
import { findCopies, findPrivateDirectories, type PrivateDirectories } from './private-directories';
import { reachedFromAnywhere } from './rootless-paths';
import type { Machine, Rules } from './rules';
import { Speller, type Spelling } from './spellings';
import { isSystemPath } from './system-paths';

/** Gives subjects their verdicts. Make one for each question: it looks at every directory only once. */
export class Resolver {
  private readonly speller: Speller;
  private readonly fallback: Reason;
  private readonly judge: DirectoryJudge;
  /** Judges by the directories of `within`, as if each were a `full` rule. */
  private readonly scope: DirectoryJudge | undefined;
  private readonly copies: PrivateDirectories | undefined;
  private sources?: Map<string, Reason>;
  private sessions?: Map<string, Reason>;
  private known?: { directories: PrivateDirectories; revision: number | undefined };
  private hasPrivateRule?: boolean;

  /** An empty `within` narrows nothing. */
  constructor(
    private readonly rules: Rules,
    private readonly machine: Machine | undefined,
    within: string[] = [],
  ) {
    this.speller = new Speller(machine?.sightings);
    this.fallback = { by: 'default', class: knownClass(rules.default) };
    this.judge = new DirectoryJudge(
      new DirectoryRules(rules.directories, this.speller),
      this.fallback.class,
      rules.ignoresMarkers,
    );
    this.copies = machine && findCopies(machine, this.speller);
    if (within.length > 0) {
      const holes = within.map((directory): [string, PrivacyClass] => [directory, 'full']);
      this.scope = new DirectoryJudge(new DirectoryRules(holes, this.speller), 'ignore');
    }
  }

  /** One verdict for each subject, whatever their order. */
  verdicts(subjects: readonly Subject[]): Verdict[] {
    // Look at every path first: a marker sighted for one subject bears on searches by the others.
    const spelt: { kind: SubjectKind; value: string; spellings: Spelling[] }[] = [];
    const trees = [this.judge.rules, this.scope?.rules, this.copies].flatMap(
      (one): PathTree<unknown> | [] => one?.tree ?? [],
    );
    const alike = new AlikePaths(this.speller, trees);
    let isLikeLast: Likeness | undefined;
    const places = subjects.map((subject, at) => {
      if (isLikeLast?.(subject)) return spelt.length - 1;
      const [kind, value] = splitSubject(subject);
      const spellings = this.spell(kind, value);
      isLikeLast = alike.likenessOf(subjects, at, spellings);
      return spelt.push({ kind, value, spellings }) - 1;
    });
    const verdicts = spelt.map(({ kind, value, spellings }) => this.decide(kind, value, spellings));
    return places.map((place) => verdicts[place]!);
  }

  verdict(subject: Subject): Verdict {
    return this.verdicts([subject])[0]!;
  }

  /** The class of a cwd: the deciding cause first, then the others that cover it. */
  explain(directory: string): { class: PrivacyClass | null; because: Cause[] } {
    const spellings = this.spell('cwd', directory);
    const deciding = this.cwdCause(directory, spellings);
    const causes = [
      deciding,
      ...this.judge.reasons(spellings, 'everywhere'),
      ...this.judge.covering(spellings),
    ];
    const because = causes.filter(
      (cause, index) => index === causes.findIndex(({ by, at }) => by === cause.by && at === cause.at),
    );
    return { class: deciding.class, because };
  }

  /** Empty for a relative path, and for a subject that is no path. */
  private spell(kind: SubjectKind, value: string): Spelling[] {
    if (kind === 'source' || kind === 'session' || kind === 'nowhere') return [];
    if (kind !== 'cwd' && value.includes('{'))
      return alternatives(value).flatMap((text) => this.spellPath(text));
    const spellings = this.spellPath(value);
    if (kind === 'cwd') for (const { place } of spellings) place?.rememberAsCwd();
    return spellings;
  }

  private spellPath(text: string): Spelling[] {
    const path = parsePath(text);
    return path ? this.speller.spell(path) : [];
  }

  private decide(kind: SubjectKind, value: string, spellings: Spelling[]): Verdict {
    switch (kind) {
      case 'source':
        return verdictOf((this.sources ??= byName(this.rules.sources, 'source-rule')).get(nameKey(value)));
      case 'session':
        return verdictOf((this.sessions ??= byName(this.rules.sessions, 'session-rule')).get(nameKey(value)));
      case 'nowhere':
        return verdictOf(this.fallback, this.scope !== undefined);
      case 'cwd':
        return verdictOf(this.cwdCause(value, spellings), this.isOutside(spellings, kind));
      case 'own-transcript':
        return verdictOf(this.touchedCause(kind, value, spellings));
      case 'touched':
      case 'searched':
        // Only a guess, which neither the default nor a sink's scope bears on.
        if (value.startsWith(ANYWHERE)) return verdictOf(this.rootlessCause(kind, value));
        return verdictOf(this.touchedCause(kind, value, spellings), this.isOutside(spellings, kind));
      default:
        // A kind from a newer version: nothing here can say that it may leave.
        return { class: null };
    }
  }

  private cwdCause(directory: string, spellings: Spelling[]): Cause {
    if (spellings.length === 0) {
      const relative: Reason = { by: 'relative-path', at: directory, class: 'local-only' };
      return this.fallback.class === 'ignore' ? this.fallback : relative;
    }
    const doubts = spellings.map((spelling) => this.judge.doubt(spelling, spellings));
    const doubt = doubts.find((one) => one !== undefined);
    // A marker above an unreadable one decides nothing, as the nearer may be the looser.
    const certain = spellings.map((spelling, index) =>
      doubts[index] ? { ...spelling, place: undefined } : spelling,
    );
    const reason = strictest(this.judge.reasons(certain, 'everywhere')) ?? this.fallback;
    return doubt && reason.class !== 'ignore' ? doubt : reason;
  }

  private touchedCause(kind: SubjectKind, value: string, spellings: Spelling[]): Reason | undefined {
    if (spellings.length === 0) return strictest([this.fallback, this.rootlessCause(kind, value)]);
    const reasons: (Reason | undefined)[] = this.judge.reasons(spellings, 'outside-system-paths');
    const isSearched = kind === 'searched';
    const reachesOut = isSearched || isGlob(value);
    for (const { path } of spellings) {
      if (reachesOut) reasons.push(this.privateDirectories().reachedBy(path, isSearched));
      if (kind === 'own-transcript') continue;
      const copy =
        this.copies?.holding(path) ?? (reachesOut ? this.copies?.reachedBy(path, isSearched) : undefined);
      if (copy && this.isAnythingPrivate()) reasons.push(copy);
    }
    return strictest(reasons);
  }

  private rootlessCause(kind: SubjectKind, value: string): Reason | undefined {
    const directories = this.privateDirectories();
    return strictest(
      alternatives(value).map((text) => reachedFromAnywhere(text, kind === 'searched', directories)),
    );
  }

  private isOutside(spellings: Spelling[], kind: SubjectKind): boolean {
    const scope = this.scope;
    if (!scope) return false;
    const own = spellings.filter(
      (one) => !one.link && one.worktreesLeft.length === 0 && one.standing !== 'twin',
    );
    return (
      own.length === 0 || own.some((one) => !scope.isRuled(one) && (kind === 'cwd' || !isSystemPlace(one)))
    );
  }

  private privateDirectories(): PrivateDirectories {
    const sightings = this.machine?.sightings;
    if (!this.known || this.known.revision !== sightings?.revision) {
      const directories = findPrivateDirectories(this.judge, this.speller, sightings);
      this.known = { directories, revision: sightings?.revision };
    }
    return this.known.directories;
  }

  private isAnythingPrivate(): boolean {
    const { directories, sources, sessions } = this.rules;
    this.hasPrivateRule ??= [
      this.fallback.class,
      ...directories.values(),
      ...sources.values(),
      ...sessions.values(),
    ].some((name) => name !== 'full');
    return this.hasPrivateRule || !this.privateDirectories().isEmpty;
  }
}

/** A worktree in a temporary folder is as much a project as its main checkout. */
function isSystemPlace({ path, mains = [] }: Spelling): boolean {
  return isSystemPath(path) && mains.every(isSystemPlace);
}

function verdictOf(cause: Cause | undefined, isOutside = false): Verdict {
  const verdict: Verdict =
    !cause || cause.class === 'full' ? { class: 'full' } : { class: cause.class, cause };
  if (isOutside) verdict.outside = true;
  return verdict;
}

/** A rule is kept without the space around its name, so a row's name must lose it too. */
function nameKey(name: string): string {
  return folded(name.trim());
}

function byName(rules: ReadonlyMap<string, PrivacyClass>, by: Cause['by']): Map<string, Reason> {
  const reasons = new Map<string, Reason>();
  for (const [at, name] of rules) {
    const reason: Reason = { by, at, class: knownClass(name) };
    reasons.set(nameKey(at), strictest([reasons.get(nameKey(at)), reason]) ?? reason);
  }
  return reasons;
}
