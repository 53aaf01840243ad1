import { parsePath, type Path } from '@weir/shared/contracts/paths';
import {
  ANYWHERE,
  type Cause,
  knownClass,
  type PrivacyClass,
  splitSubject,
  type Subject,
  type SubjectKind,
  type Verdict,
} from '@weir/shared/contracts/privacy';
import { AlikePaths, type IsAlike } from './alike-paths';
import { atMostLocalOnly, latestStrictest, type Reason, strictest } from './causes';
import { DeletedWorktrees } from './guesses/deleted-worktrees';
import { DirectoryJudge } from './rules/directory-judge';
import { DirectoryRules } from './rules/directory-rules';
import { alternatives, isGlob } from './paths/globs';
import { KnownPlaces } from './places/known-places';
import { isInUnrelatedHome } from './guesses/other-machines';
import type { PathTree } from './paths/path-tree';
import { findPrivateDirectories, type PrivateDirectories } from './rules/private-directories';
import {
  isRedacted,
  reachedBeforeRedaction,
  sightRedacted,
  withRedactionsAs,
} from './guesses/redacted-paths';
import { inSomeHome, reachedFromAnywhere } from './guesses/rootless-paths';
import { byName, latestPrivateRule, nameKey } from './rules/rule-lookups';
import { type LocalMachine, ruleKey, type Rules } from './rules/rules';
import { Speller, type Spelling } from './disk/spellings';

const PATH_KINDS: SubjectKind[] = ['cwd', 'touched', 'searched', 'own-transcript'];

/** Gives subjects their verdicts. Make one for each question: it looks at every directory only once. */
export class Resolver {
  private readonly speller: Speller;
  private readonly fallback: Reason;
  private readonly judge: DirectoryJudge;
  /** Judges by the directories of `within`, as if each were a `full` rule. */
  private readonly scope: DirectoryJudge | undefined;
  private readonly places: KnownPlaces;
  private readonly worktrees: DeletedWorktrees;
  private sources?: Map<string, Reason>;
  private sessions?: Map<string, Reason>;
  private known?: { directories: PrivateDirectories; revision: number | undefined };
  private privateRule?: { latest: { since?: number } | undefined };

  /** An empty `within` narrows nothing. */
  constructor(
    private readonly rules: Rules,
    private readonly machine: LocalMachine | undefined,
    within: string[] = [],
  ) {
    this.speller = new Speller(machine?.sightings);
    this.fallback = {
      by: 'default',
      class: knownClass(rules.default),
      since: rules.setAt?.get(ruleKey('default')),
    };
    this.judge = new DirectoryJudge(
      new DirectoryRules(rules.directories, this.speller, rules.setAt),
      this.fallback,
      rules.isErasing,
    );
    this.places = new KnownPlaces(machine, this.speller);
    const isErasing = rules.isErasing === true;
    this.worktrees = new DeletedWorktrees(
      this.judge,
      this.speller,
      this.places,
      machine?.sightings,
      isErasing,
    );
    if (within.length > 0) {
      const holes = within.map((directory): [string, PrivacyClass] => [directory, 'full']);
      this.scope = new DirectoryJudge(new DirectoryRules(holes, this.speller), {
        by: 'default',
        class: 'ignore',
      });
    }
  }

  /** One verdict for each subject. The order of the subjects does not affect the verdicts. */
  verdicts(subjects: readonly Subject[]): Verdict[] {
    // Look at every path first: a marker sighted for one subject bears on searches by the others.
    const spelt: { kind: SubjectKind; value: string; spellings: Spelling[] }[] = [];
    const trees = [this.judge.rules, this.scope?.rules].flatMap(
      (one): PathTree<unknown> | [] => one?.tree ?? [],
    );
    const alike = new AlikePaths(this.speller, trees, this.places);
    let isLikeLast: IsAlike | undefined;
    const places = subjects.map((subject, at) => {
      if (isLikeLast?.(subject)) return spelt.length - 1;
      const [kind, value] = splitSubject(subject);
      const spellings = this.spell(kind, value);
      isLikeLast = this.worktrees.holds(spellings) ? undefined : alike.likenessOf(subjects, at, spellings);
      return spelt.push({ kind, value, spellings }) - 1;
    });
    for (;;) {
      const revision = this.machine?.sightings.revision;
      const verdicts = spelt.map(({ kind, value, spellings }) => this.decide(kind, value, spellings));
      // Deciding can lead to markers too, such as those of a deleted worktree's checkouts.
      if (revision === this.machine?.sightings.revision) return places.map((place) => verdicts[place]!);
    }
  }

  verdict(subject: Subject): Verdict {
    return this.verdicts([subject])[0]!;
  }

  /** The class of a cwd: the deciding cause first, then the others that cover it. */
  explain(directory: string): { class: PrivacyClass | null; because: Cause[] } {
    const spellings = this.spell('cwd', directory);
    const deciding = this.cwdCause(directory, spellings, strictest);
    const causes = [
      deciding,
      ...this.judge.reasons(spellings, 'everywhere'),
      ...this.judge.covering(spellings),
    ];
    const because = causes.filter(
      (cause, index) => index === causes.findIndex(({ by, at }) => by === cause.by && at === cause.at),
    );
    return { class: deciding.class, because: because.map(({ since: _since, ...cause }) => cause) };
  }

  /** Empty for a relative path, and for a subject that is no path. */
  private spell(kind: SubjectKind, value: string): Spelling[] {
    if (!PATH_KINDS.includes(kind)) return [];
    if (kind !== 'cwd' && value.includes('{'))
      return alternatives(value).flatMap((text) => this.spellPath(text));
    const spellings = this.spellPath(value);
    if (kind === 'cwd') for (const { place } of spellings) place?.rememberAsCwd();
    return spellings;
  }

  private spellPath(text: string): Spelling[] {
    const path = parsePath(text);
    const spellings = path ? this.speller.spell(path) : [];
    if (isRedacted(text)) for (const spelling of spellings) sightRedacted(spelling, this.speller);
    return spellings;
  }

  private decide(kind: SubjectKind, value: string, spellings: Spelling[]): Verdict {
    switch (kind) {
      case 'source':
        return verdictOf((this.sources ??= byName(this.rules, 'source')).get(nameKey(value)));
      case 'session':
        return verdictOf((this.sessions ??= byName(this.rules, 'session')).get(nameKey(value)));
      case 'nowhere':
        return verdictOf(this.fallback, this.scope !== undefined);
      case 'private':
        return verdictOf(
          this.ifAnythingIsPrivate('anything-private', parsePath(value)),
          this.scope !== undefined,
        );
      case 'repository':
        return verdictOf(this.worktrees.byRepository(value));
      case 'cwd':
        return verdictOf(
          this.cwdCause(value, spellings),
          this.isOutside(spellings, () => true),
        );
      case 'own-transcript':
      case 'touched':
      case 'searched':
        // A path with no known start is only a guess, so the default and a sink's scope do not apply.
        if (value.startsWith(ANYWHERE)) return verdictOf(this.rootlessCause(kind, value));
        return verdictOf(
          this.touchedCause(kind, value, spellings),
          this.isTouchedOutside(kind, value, spellings),
        );
      default:
        // A subject kind from a newer version gets no verdict, so its rows cannot leave.
        return { class: null };
    }
  }

  private cwdCause(directory: string, spellings: Spelling[], choose = latestStrictest): Cause {
    if (spellings.length === 0) {
      const relative: Reason = { by: 'relative-path', at: directory, class: 'local-only' };
      return this.fallback.class === 'ignore' ? this.fallback : relative;
    }
    const doubts = spellings.map((spelling) => this.judge.doubt(spelling, spellings));
    const doubt = doubts.find((one) => one !== undefined);
    // Ignore markers above an unreadable directory, because it may hide a nearer and looser one.
    const certain = spellings.map((spelling, index) =>
      doubts[index] ? { ...spelling, place: undefined } : spelling,
    );
    const reason = choose(this.cwdReasons(certain)) ?? this.fallback;
    return doubt && reason.class !== 'ignore' ? doubt : reason;
  }

  private cwdReasons(spellings: Spelling[]): (Reason | undefined)[] {
    const reasonsAt = (some: Spelling[]): (Reason | undefined)[] => [
      ...this.judge.reasons(some, 'everywhere'),
      ...some.map(({ path }) => this.redactedCause(path, false)),
    ];
    const guessed = this.worktrees.byName(spellings, (main) => latestStrictest(reasonsAt(main)));
    return [...reasonsAt(spellings), guessed];
  }

  private touchedCause(kind: SubjectKind, value: string, spellings: Spelling[]): Reason | undefined {
    if (spellings.length === 0) {
      const inHome = inSomeHome(value);
      const fallback = this.isUnplacedWork(kind, value) ? this.fallback : undefined;
      return latestStrictest([
        fallback,
        this.rootlessCause(kind, value),
        inHome && this.copyCause(kind, inHome, false),
      ]);
    }
    const causeAt = (some: Spelling[]): Reason | undefined => this.placedCause(kind, value, some);
    return latestStrictest([causeAt(spellings), this.worktrees.byName(spellings, causeAt)]);
  }

  private placedCause(kind: SubjectKind, value: string, spellings: Spelling[]): Reason | undefined {
    const reasons: (Reason | undefined)[] = this.judge.reasons(spellings, (one) => this.isWork(kind, one));
    const isSearched = kind === 'searched';
    for (const { path } of spellings) {
      if (path.names.some(isRedacted)) reasons.push(this.redactedCause(path, isSearched));
      else if (isSearched || isGlob(value))
        reasons.push(this.privateDirectories().reachedBy(path, isSearched));
      reasons.push(this.copyCause(kind, path));
    }
    return latestStrictest(reasons);
  }

  private redactedCause(path: Path, isSearched: boolean): Reason | undefined {
    if (!path.names.some(isRedacted)) return undefined;
    const isErasing = this.rules.isErasing === true;
    return reachedBeforeRedaction(path, this.privateDirectories(), { isSearched, isErasing });
  }

  private copyCause(kind: SubjectKind, path: Path, isPlaced = true): Reason | undefined {
    if (kind === 'own-transcript' || !this.places.holdsCopies(path, kind === 'searched')) return undefined;
    return this.ifAnythingIsPrivate('weir-data', isPlaced ? path : undefined);
  }

  private rootlessCause(kind: SubjectKind, value: string): Reason | undefined {
    const directories = this.privateDirectories();
    const reachedBy = (glob: string): Reason | undefined =>
      latestStrictest(
        alternatives(glob).map((text) => reachedFromAnywhere(text, kind === 'searched', directories)),
      );
    if (!isRedacted(value)) return reachedBy(value);
    const guessed = reachedBy(withRedactionsAs(value, '**'));
    return latestStrictest([
      reachedBy(withRedactionsAs(value, 'redacted')),
      guessed && atMostLocalOnly(guessed),
    ]);
  }

  /** Whether the default and a sink's scope apply to a touched path. A worktree counts if its main checkout does. */
  private isWork(kind: SubjectKind, { path, hops, mains = [] }: Spelling): boolean {
    // A link among the session's own files is exempt only if it leads to another of the client's stores.
    if (kind === 'own-transcript' && (hops === 0 || this.places.holdsCopies(path, false))) return false;
    return !this.places.isCommon(path, kind === 'searched') || mains.some((main) => this.isWork(kind, main));
  }

  /** Like `isWork`, for a path that is not absolute. */
  private isUnplacedWork(kind: SubjectKind, value: string): boolean {
    const isCommon = (path: Path | undefined): boolean =>
      path !== undefined && this.places.isCommon(path, kind === 'searched');
    return kind !== 'own-transcript' && !alternatives(value).map(inSomeHome).every(isCommon);
  }

  private isTouchedOutside(kind: SubjectKind, value: string, spellings: Spelling[]): boolean {
    if (spellings.length === 0) return this.scope !== undefined && this.isUnplacedWork(kind, value);
    return this.isOutside(spellings, (one) => this.isWork(kind, one));
  }

  private isOutside(spellings: Spelling[], counts: (spelling: Spelling) => boolean): boolean {
    const scope = this.scope;
    if (!scope) return false;
    const own = spellings.filter(
      (one) => !one.link && !one.isAlias && one.worktreesLeft.length === 0 && one.standing !== 'twin',
    );
    return own.length === 0 || own.some((one) => !scope.isRuled(one) && counts(one));
  }

  private privateDirectories(): PrivateDirectories {
    const sightings = this.machine?.sightings;
    if (!this.known || this.known.revision !== sightings?.revision) {
      const directories = findPrivateDirectories(this.judge, this.speller, sightings);
      this.known = { directories, revision: sightings?.revision };
    }
    return this.known.directories;
  }

  /** For places that may hold a copy of any session: private if anything is. `since` is the latest private rule's. */
  private ifAnythingIsPrivate(by: Cause['by'], at: Path | undefined): Reason | undefined {
    this.privateRule ??= { latest: latestPrivateRule(this.rules) };
    const { latest } = this.privateRule;
    if (!latest && this.privateDirectories().isEmpty) return undefined;
    const { default: fallback, sources, sessions } = this.rules;
    const isByPlaceAlone = [fallback, ...sources.values(), ...sessions.values()].every(
      (name) => name === 'full',
    );
    if (at && isByPlaceAlone && isInUnrelatedHome(at, this.privateDirectories(), this.machine))
      return undefined;
    return { by, class: 'local-only', since: latest?.since };
  }
}

function verdictOf(cause: Cause | undefined, isOutside = false): Verdict {
  const verdict: Verdict =
    !cause || cause.class === 'full' ? { class: 'full' } : { class: cause.class, cause };
  if (isOutside) verdict.outside = true;
  return verdict;
}
