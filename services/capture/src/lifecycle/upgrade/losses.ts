import { splitSubject, type Subject } from '@weir/shared/contracts/privacy';
import type { TimelineStep } from '@weir/shared/store/sessions';
import { isAtOrUnder } from '@weir/agents/reading/paths/absolute-path';
import type { ScopedRow } from '../../rows/drafts/scope-list';
import type { RowGap } from './gaps';

/** Stands for the names that an erasure has taken. No path holds a NUL. */
const ERASED = '\0erased';
const ERASED_FILE: Subject = `touched:${ERASED}/file`;

/** What is known of a session's rows that are not in the store. */
export interface Lost {
  places: Subject[];
  /** Some expired, so rows in open directories may be missing too, not only ignored ones. */
  hasExpired: boolean;
  /** Some were erased, so their places are unknown. */
  isErased: boolean;
}

/** Makes stand-in rows for a session's gaps, to go into its timeline: exposure outlives the rows that caused it. */
export class Losses {
  /** For each directory that no stored row was written in, the lost paths beneath it. */
  private readonly visits = new Map<string, Subject[]>();
  private readonly elsewhere: Subject[] = [];
  private readonly visitors = new Set<string | undefined>();
  private passed = 0;

  constructor(
    private readonly lost: Lost,
    private readonly gaps: RowGap[],
  ) {
    const places = lost.places.map((subject) => [subject, ...splitSubject(subject)] as const);
    for (const [, kind, cwd] of places) if (kind === 'cwd') this.visits.set(cwd, []);
    for (const [subject, kind, path] of places) {
      if (kind === 'cwd' || kind === 'nowhere') continue;
      const holders = [...this.visits].filter(([cwd]) => isAtOrUnder(path, cwd));
      for (const [, beneath] of holders) beneath.push(subject);
      if (holders.length === 0) this.elsewhere.push(subject);
    }
  }

  /** The stand-in rows for the gaps up to this many stored rows. Each gap is given once. */
  *rowsBefore(storedRows: number): Generator<ScopedRow> {
    while (this.passed < this.gaps.length && this.gaps[this.passed]!.at <= storedRows)
      yield* this.rowsIn(this.gaps[this.passed++]!);
  }

  /** Replaces the stand-in names with the marks that an erasure leaves today. */
  marked(steps: TimelineStep[]): TimelineStep[] {
    return steps.map((step): TimelineStep => {
      if (step.cwd === ERASED) return { ...step, cwd: undefined, erasedCwd: 'private' };
      if (!step.shown?.includes(ERASED_FILE)) return step;
      return { ...step, shown: step.shown.filter((path) => path !== ERASED_FILE), erasedShown: true };
    });
  }

  /**
   * A gap may be a visit to another directory, whose paths expose nothing if that is private. It may also be a read
   * from the agent's own directory, unless a prompt follows, since the model's answer would have been stored.
   */
  private *rowsIn({ agent, time, cwds, hasTurns, kind }: RowGap): Generator<ScopedRow> {
    const context = { agent, shows: true, continuesTurn: hasTurns || undefined };
    const row = (cwd: string | null, paths: Subject[]): ScopedRow => ({
      scope: { cwd, paths },
      context,
      time,
    });
    const { visits, elsewhere, lost } = this;
    const isFirst = !this.visitors.has(agent);
    this.visitors.add(agent);
    for (const [cwd, beneath] of visits) yield row(cwd, isFirst ? [...beneath, ...elsewhere] : []);
    if (lost.isErased) yield row(ERASED, []);

    const mayBeReading = kind !== 'before-turn' || lost.hasExpired || visits.size === 0;
    // A single gap must be the visit, unless the client changes directory only between turns.
    const mayBeOther = kind === 'within-turn' && (this.gaps.length > 1 || !hasTurns);
    const beneath = mayBeOther ? [...visits.values()].flat() : [];
    const erased = lost.isErased && kind !== 'before-turn' ? [ERASED_FILE] : [];
    const shown = [...(mayBeReading ? elsewhere : []), ...beneath, ...erased];
    for (const cwd of cwds) yield row(cwd, shown);
  }
}
