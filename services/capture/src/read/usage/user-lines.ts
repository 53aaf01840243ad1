import { groupBy, inTimeOrder, type MarkedSegment, marksOf, type PlacedMark } from './marked-segment';

export interface UserLineCounts {
  prompts: number;
  results: number;
}

/** Counts an agent's prompts and tool results before each reply record. Hidden ones count, as they add no tokens. */
export class UserLines {
  private readonly counts = new Map<PlacedMark, UserLineCounts>();
  private sessions: Map<string, MarkedSegment[]> | undefined;

  constructor(private readonly segments: MarkedSegment[]) {}

  before(record: PlacedMark): UserLineCounts {
    if (!this.counts.has(record)) this.count(record.index.session);
    return this.counts.get(record)!;
  }

  private count(session: string): void {
    this.sessions ??= groupBy(this.segments, ({ index }) => index.session);
    for (const marks of groupBy(marksOf(this.sessions.get(session)!), ({ agent }) => agent).values()) {
      let counts = { prompts: 0, results: 0 };
      for (const mark of inTimeOrder(marks)) {
        if (mark.kind === 'prompt') counts = { ...counts, prompts: counts.prompts + 1 };
        else if (mark.kind === 'result') counts = { ...counts, results: counts.results + 1 };
        else this.counts.set(mark, counts);
      }
    }
  }
}
