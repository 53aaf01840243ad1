import type { Pass, SentScopes, WithheldScopes } from '../ledger/pass';

/** Follows a lane's passes in order, and so knows which scopes each of them sent. */
export class LaneHistory {
  /** What is left for a backfill, by sequence number. */
  readonly withheld = new Map<number, WithheldScopes>();

  add({ backfill, withheld, repair }: Pick<Pass, 'backfill' | 'withheld' | 'repair'>): SentScopes {
    const seqs = Object.keys(withheld).map(Number);
    const before = new Map(seqs.map((seq) => [seq, this.withheld.get(seq)]));
    for (const seq of seqs) this.withheld.set(seq, withheld[seq]!);

    if (repair) {
      const has: SentScopes['has'] = (seq, places) =>
        places.some((place) => repair.sent[seq]?.includes(place));
      return { seqs: Object.keys(repair.sent).map(Number), has };
    }
    if (backfill === undefined) return { has: (seq, places) => !names(withheld[seq], places) };
    return { seqs, has: (seq, places) => names(before.get(seq), places) && !names(withheld[seq], places) };
  }
}

function names(scopes: WithheldScopes | undefined, places: number[]): boolean {
  return scopes?.isDamaged ?? places.some((place) => scopes?.[place]);
}
