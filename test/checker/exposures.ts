import type { Fate } from './fate';
import type { Erasure, Row, Span } from './history';
import type { Rules } from './rules';
import { groupBy } from './spans';

/**
 * Which rows follow one that brought something private into an open directory. Nobody outside can tell the order of
 * requests that overlap, so there are two answers: what surely holds a row back, and what may.
 */
export class Exposures {
  /** By session. */
  private readonly touching: Map<string, Fate[]>;
  private readonly erasures: Map<string, Erasure[]>;

  constructor(
    fates: Fate[],
    private readonly rules: Rules,
  ) {
    const bySession = groupBy(fates, ({ row }) => row.session);
    this.touching = groupBy(
      fates.filter(({ row }) => row.paths?.length),
      ({ row }) => row.session,
    );
    this.erasures = new Map(
      Array.from(bySession, ([session, all]) => [
        session,
        [...new Set(all.flatMap(({ erasures }) => erasures))].filter(({ kind }) => kind === 'directory'),
      ]),
    );
  }

  /** A row that had exposed this one's session for certain, whenever in the span it was judged. */
  surely(fate: Fate, during: Span): Row | undefined {
    return this.candidatesFor(fate.row).find(
      (cause) => fate.surelyFollows(cause) && this.surelyExposes(cause, during),
    )?.row;
  }

  maybe(fate: Fate, during: Span): boolean {
    return this.candidatesFor(fate.row).some(
      (cause) =>
        // A fork's rows have no time here, so it may have started after anything that its origin did.
        (cause.row.session === fate.row.session ? fate.mayFollow(cause) : cause.postedFrom <= during.ended) &&
        this.mayExpose(cause.row, during),
    );
  }

  private candidatesFor({ session, origins = [] }: Row): Fate[] {
    return [session, ...origins].flatMap((one) => this.touching.get(one) ?? []);
  }

  private surelyExposes(cause: Fate, during: Span): boolean {
    const { cwd, paths = [], session } = cause.row;
    const { rules } = this;
    const isOpen = (span: Span): boolean => rules.ofPlace(cwd, span).strictest === 'full';
    const erasures = this.erasuresBy(session, during);
    // An erasure can take the directory's name, and then its class at that time counts for good.
    if (!isOpen(during) || !erasures.every(isOpen)) return false;
    const past = erasures.filter(
      ({ outcome, begun, ended }) => outcome === 'returned' && cause.storedBy < begun && ended < during.begun,
    );
    const ofCwd = erasures.filter((one) => rules.coversPlace(one, cwd) !== 'not');
    return paths.some((path) => {
      const isPrivate = (span: Span): boolean => rules.ofPlace(path, span).loosest !== 'full';
      // To work in a directory that is erased is like working in a private one, but erasing loosens nothing.
      if (!ofCwd.every(isPrivate)) return false;
      return isPrivate(during) || past.some((erasure) => rules.coversPlace(erasure, path) === 'surely');
    });
  }

  private mayExpose({ cwd, paths = [], session }: Row, during: Span): boolean {
    // A path whose name has been erased cannot be judged, and counts as private.
    if (this.erasuresBy(session, during).length > 0) return true;
    // So does a row with no directory count as written in an open one.
    if (cwd && this.rules.ofPlace(cwd, during).loosest !== 'full') return false;
    return paths.some((path) => this.rules.ofPlace(path, during).strictest !== 'full');
  }

  private erasuresBy(session: string, { ended }: Span): Erasure[] {
    return this.erasures.get(session)!.filter(({ begun }) => begun <= ended);
  }
}
