import { formatPath, type Path } from '@weir/shared/contracts/paths';
import { atMostLocalOnly, latestStrictest, type Reason, withNote } from '../causes';
import { Checkouts } from './checkouts';
import type { DirectoryJudge } from '../rules/directory-judge';
import type { KnownPlaces } from '../places/known-places';
import type { Sightings } from '../disk/sightings';
import type { Speller, Spelling } from '../disk/spellings';

type CauseOf = (spellings: Spelling[]) => Reason | undefined;

/** Judges the worktrees that a client deleted before Weir saw them, by the checkouts that they may have belonged to. */
export class DeletedWorktrees {
  private known?: { checkouts: Checkouts; revision: number | undefined };

  constructor(
    private readonly judge: DirectoryJudge,
    private readonly speller: Speller,
    private readonly places: KnownPlaces,
    private readonly sightings: Sightings | undefined,
    private readonly isErasing: boolean,
  ) {}

  /** Whether the path is in a client's worktree that has no known main checkout. */
  holds(spellings: Spelling[]): boolean {
    return (
      spellings.every(({ worktreesLeft }) => worktreesLeft.length === 0) &&
      spellings.some(({ path }) => this.places.worktreeHolding(path))
    );
  }

  /** Applies `causeOf` to the same relative path in each checkout that has the worktree's name. */
  byName(spellings: Spelling[], causeOf: CauseOf): Reason | undefined {
    if (!this.holds(spellings)) return undefined;
    return latestStrictest(
      spellings.map((spelling) => {
        const { path } = spelling;
        const after = this.places.worktreeHolding(path)?.namesAfter;
        if (after === undefined) return undefined;
        const depth = path.names.length - after;
        const checkouts = this.checkouts().named(path.names[depth - 1]!, path);
        if (checkouts.length > 0) return this.strictestOf(checkouts, path.names.slice(depth), causeOf);
        // A rule on the folder of all worktrees says nothing of where this one came from.
        return this.judge.hasRuleFrom(spelling, depth - 1) ? undefined : this.unknownCheckout();
      }),
    );
  }

  byRepository(url: string): Reason | undefined {
    // A cluster knows no checkout's remotes, so there the name alone must decide.
    if (!this.sightings) return undefined;
    const checkouts = this.checkouts().withRemote(url);
    if (checkouts.length === 0) return this.unknownCheckout();
    return this.strictestOf(checkouts, [], (spellings) =>
      latestStrictest(this.judge.reasons(spellings, 'everywhere')),
    );
  }

  private strictestOf(checkouts: Path[], after: string[], causeOf: CauseOf): Reason | undefined {
    const causes = checkouts.map((checkout) => {
      const cause = causeOf(this.speller.spell({ root: checkout.root, names: checkout.names.concat(after) }));
      if (!cause || cause.class === 'full') return undefined;
      if (!this.isErasing) this.checkouts().remember(checkout);
      return withNote(cause, `It may have been a worktree of ${formatPath(checkout)}.`);
    });
    const cause = latestStrictest(causes);
    // If the worktree may equally belong to a directory that is not being erased, its rows must stay.
    return cause && this.isErasing && causes.some((one) => one?.class !== 'ignore')
      ? atMostLocalOnly(cause)
      : cause;
  }

  /** With no checkout to judge by, the default class applies. */
  private unknownCheckout(): Reason {
    return withNote(atMostLocalOnly(this.judge.fallback), 'The main checkout of this worktree is unknown.');
  }

  private checkouts(): Checkouts {
    if (!this.known || this.known.revision !== this.sightings?.revision) {
      const checkouts = new Checkouts(this.judge.rules, this.speller, this.places, this.sightings);
      this.known = { checkouts, revision: this.sightings?.revision };
    }
    return this.known.checkouts;
  }
}
