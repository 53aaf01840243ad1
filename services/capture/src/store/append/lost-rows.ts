import type { KeyList, SessionKeys } from './session-rows';

export type Loss = 'erased' | 'ignored';

/**
 * A session's erased and ignored rows of one source, by anchor, so that a rewritten line is still recognised. A row
 * with no recorded anchor is "untraced": it is from an older version, or from before a workspace's erasure.
 */
export class LostRows {
  /** No untraced row is later than this. */
  readonly untracedUntil: string;
  private readonly untraced = new Map<string, Loss>();
  /** By the fingerprint of the anchor. */
  private readonly byAnchor = new Map<string, Loss[]>();
  private readonly news: Pick<KeyList, 'untracedUntil'> & { anchors: [string, string][] } = { anchors: [] };

  constructor(
    session: SessionKeys,
    source: string,
    private readonly fingerprint: (text: string) => string,
  ) {
    const add = (row: string, loss: Loss): unknown => {
      const anchor = session.anchors.get(row);
      return anchor === undefined ? this.untraced.set(row, loss) : this.add(anchor, loss);
    };
    for (const row of session.erased) add(row, 'erased');
    for (const [key, state] of session.of(source)) {
      if (state === 'ignored' && !session.erased.has(fingerprint(key))) add(fingerprint(key), 'ignored');
    }
    this.untracedUntil = session.untracedUntil ?? new Date().toISOString();
    if (this.hasUntraced && !session.untracedUntil) this.news.untracedUntil = this.untracedUntil;
  }

  get hasUntraced(): boolean {
    return this.untraced.size > 0;
  }

  /** `erased` if any untraced row was erased, else `ignored` if there is any. */
  untracedLoss(): Loss | undefined {
    for (const loss of this.untraced.values()) if (loss === 'erased') return loss;
    return this.hasUntraced ? 'ignored' : undefined;
  }

  at(anchor: string): readonly Loss[] {
    return (this.byAnchor.size > 0 && this.byAnchor.get(this.fingerprint(anchor))) || [];
  }

  /** If one of these names is an untraced row's, records its anchor and returns how it was lost. */
  trace(names: string[], anchor: string | undefined): Loss | undefined {
    let found: Loss | undefined;
    for (const row of this.hasUntraced ? names.map(this.fingerprint) : []) {
      const loss = this.untraced.get(row);
      if (!loss) continue;
      // A redacted row has two names, and counts once.
      const noted = found || anchor === undefined ? '' : this.fingerprint(anchor);
      this.untraced.delete(row);
      this.add(noted, loss);
      this.news.anchors.push([row, noted]);
      found ??= loss;
    }
    return found;
  }

  /** The anchors learnt since the lists were read, if any. */
  toList(): KeyList | undefined {
    const hasNews = this.news.anchors.length > 0 || this.news.untracedUntil !== undefined;
    return hasNews ? { source: '', stored: [], ignored: [], ...this.news } : undefined;
  }

  private add(anchor: string, loss: Loss): void {
    if (anchor === '') return;
    if (!this.byAnchor.get(anchor)?.push(loss)) this.byAnchor.set(anchor, [loss]);
  }
}
