import type { Erasure, Post, Row, Span } from './history';
import type { Rules } from './rules';

/** What Weir can have done with one row, given the tries at posting it and the erasures that name it. */
export class Fate {
  /** The tries that were not refused. */
  readonly tries: Post[];
  /** Those that did not meet an `ignore` for certain. */
  private readonly storing: Post[];
  /** By when it was stored for certain, unless it was erased. */
  readonly storedBy: number;

  constructor(
    readonly row: Row,
    posts: Post[],
    readonly erasures: Erasure[],
    private readonly rules: Rules,
  ) {
    this.tries = posts.filter(({ outcome }) => outcome !== 'refused');
    this.storing = this.tries.filter((post) => rules.classOf(row, post).loosest !== 'ignore');
    const sure = this.storing.filter(
      (post) => post.outcome === 'acknowledged' && rules.classOf(row, post).strictest !== 'ignore',
    );
    this.storedBy = Math.min(...sure.map(({ ended }) => ended));
  }

  /** The first instant at which it can have been stored. */
  get storedFrom(): number {
    return Math.min(...this.storing.map(({ begun }) => begun));
  }

  get postedFrom(): number {
    return Math.min(...this.tries.map(({ begun }) => begun));
  }

  /** Whichever try stored it, Weir had read the other row by then, be it only to ignore it. */
  surelyFollows(other: Fate): boolean {
    const acknowledged = other.tries.filter(({ outcome }) => outcome === 'acknowledged');
    const readBy = Math.min(...acknowledged.map(({ ended }) => ended));
    return this.firstTries().every((post) => readBy < post.begun || this.comesAfter(other, post));
  }

  mayFollow(other: Fate): boolean {
    return this.firstTries().some((post) =>
      other.tries.some((its) =>
        its === post ? this.comesAfter(other, post) : its.begun <= Math.min(post.ended, this.storedBy),
      ),
    );
  }

  /** Whether no rule on it, and no erasure, can have kept it from a sink that judged it at any instant of the span. */
  isOwed(during: Span): boolean {
    if (this.rules.classOf(this.row, during).strictest !== 'full') return false;
    return !this.erasures.some(
      (erasure) =>
        erasure.begun <= during.ended &&
        (erasure.kind === 'session' || erasure.ended >= this.storedFrom) &&
        this.rules.covers(erasure, this.row) !== 'not',
    );
  }

  /** An erasure that had returned before the span, and had taken the row for certain. */
  erasedBefore({ begun, ended }: Span): Erasure | undefined {
    const tries = this.storing.filter((post) => post.begun <= ended);
    // A row that was erased is ignored when it comes again. One that was never stored is new.
    const storedBy = Math.min(this.storedBy, Math.max(...tries.map((post) => post.ended)));
    return this.erasures.find(
      (erasure) =>
        erasure.outcome === 'returned' &&
        erasure.ended < begun &&
        (erasure.kind === 'session' || storedBy < erasure.begun) &&
        this.rules.covers(erasure, this.row) === 'surely',
    );
  }

  /** The tries that can have been the one to store it. */
  private firstTries(): Post[] {
    return this.storing.filter(({ begun }) => begun <= this.storedBy);
  }

  private comesAfter(other: Fate, { rows }: Post): boolean {
    const placeOf = ({ row }: Fate): number => rows.findIndex(({ id }) => id === row.id);
    return placeOf(other) >= 0 && placeOf(other) < placeOf(this);
  }
}
