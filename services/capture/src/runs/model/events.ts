/** Where a row is: a segment of its run's partition, and a line of that segment, from 0. */
export interface RowPosition {
  seq: number;
  line: number;
}

/** What happened. `time` is the sender's, where an import has one. */
export type RunFact =
  | { type: 'run-started'; manifest: string | null; partition: number; time: string; place: RowPosition }
  | {
      type: 'episode-started';
      episode: string;
      number: number;
      expiresAt: string | null;
      time: string;
      place: RowPosition;
    }
  /** Its rows are consecutive lines of one segment. */
  | {
      type: 'traces-appended';
      episode: string;
      firstStep: number;
      observations: number;
      rewards: number;
      place: RowPosition;
    }
  /** An end has no row while its run is ignored. */
  | { type: 'episode-ended'; episode: string; time: string; place?: RowPosition }
  | { type: 'run-ended'; time: string; place?: RowPosition }
  | { type: 'run-pinned'; pinned: boolean };

/** Events cannot be erased, so they hold ids, counts, times and places, and nothing that a tenant wrote. */
export type RunEvent = RunFact & {
  run: string;
  /** An imported run that has expired can come back under its id. Its old events must not count then. */
  incarnation: string;
  at: string;
};

export function runsStream(partition: number): string {
  return `runs-${partition}`;
}
