import type { Rewriting } from '@weir/agents/rewriting';
import type { Loss, LostRows } from '../../../store/append/lost-rows';
import type { Draft, Fate } from '../../../rows/drafts/draft';
import { type Likeness, likenessOf } from '../../../rows/drafts/likeness';
import { EarlierNames } from './earlier-names';
import { type StoredRow, StoredRows } from './stored-rows';

/** What the store knows of one source in one session. */
export interface Past {
  fateOf(key: string): Fate | undefined;
  lost: LostRows;
  /** Costly the first time: it opens every segment. */
  stored(): Promise<StoredRows>;
}

/** What a line turns out to be. One that is `doubtful` is new, unless it is one of the untraced losses. */
type Finding = Fate | 'doubtful' | undefined;

export interface Findings {
  /** For the rows that their own keys do not tell. */
  fates: Map<number, Fate | 'doubtful'>;
  /** For a side file or a record that comes late, the stored row that it goes with. */
  results: Map<number, StoredRow>;
  endsWithNew: boolean;
}

/**
 * Matches the lines of a file that is read from its start with the rows that its session has had. Each earlier row
 * answers for one line at most, so a line that the file holds more often than before is new.
 */
export class RowMatcher {
  private readonly claimed = new Set<StoredRow>();
  /** For each name, how many of its first rows are claimed. */
  private readonly passed = new Map<string, number>();
  /** The claims of lines that their keys told, which wait until the stored rows are needed. */
  private readonly owed: string[][] = [];
  private readonly claimedLosses = new Map<string, number>();
  private readonly earlierNames: EarlierNames;
  /** Of the latest line, which a side file or a rewrite's own line goes with. */
  private latest: { finding: Finding; stored?: StoredRow } = { finding: undefined };
  private time: string | undefined;
  /** Later segments hold this very file's new lines. */
  private throughSeq: number | undefined;

  constructor(
    { index }: Draft,
    private readonly rewriting: Rewriting,
    private readonly reconsidersIgnored: boolean,
  ) {
    this.earlierNames = new EarlierNames(index.source, index.session, rewriting);
  }

  async match(draft: Draft, lines: Buffer[], past: Past, isReread: boolean): Promise<Findings> {
    const findings: Findings = { fates: new Map(), results: new Map(), endsWithNew: false };
    const rows = lines.map((line) => likenessOf(line, this.rewriting));
    this.time ??= rows.find(({ time }) => time !== null)?.time ?? undefined;
    let neighbour: StoredRow | undefined;
    for (const [at, row] of rows.entries()) {
      const names = [...new Set([draft.rowKeys[at]!, row.id])];
      const fates = names.map((name) => past.fateOf(name));
      const known = (['erased', 'stored', 'ignored'] as const).find((fate) => fates.includes(fate));
      this.time = row.time ?? this.time;
      if (known && known !== 'stored') past.lost.trace(names, row.anchor);

      let finding: Finding;
      if (draft.partOf.has(at)) {
        const result = known === 'stored' || known === 'erased' ? undefined : await this.storedResult(past);
        if (result) findings.results.set(at, result);
        finding = this.latest.finding === 'stored' ? known : (this.latest.finding ?? known);
      } else {
        // A record that an earlier version rejected is as old as the row before it.
        const isRecovered = isReread && !known && draft.joined.has(at);
        neighbour = isRecovered ? ((await this.storedResult(past)) ?? neighbour) : undefined;
        this.latest = known
          ? await this.claimKnown(row, known, past)
          : await this.find(row, lines[at]!, draft.joined.has(at), past);
        finding = this.latest.finding;
        if (neighbour && !finding) findings.results.set(at, neighbour);
      }
      if (finding && finding !== known && known !== 'stored' && known !== 'erased')
        findings.fates.set(at, finding);
    }
    findings.endsWithNew = this.latest.finding === undefined;
    return findings;
  }

  private async claimKnown(row: Likeness, known: Fate, past: Past): Promise<RowMatcher['latest']> {
    if (known === 'stored') this.owed.push(StoredRows.namesOfItself(row));
    else this.claimLoss(row, past);
    if (known !== 'ignored' || !this.reconsidersIgnored) return { finding: known };
    // An earlier rescan may have stored it in another form.
    const all = await this.settled(past);
    const stored = this.claim(all, all.namesOfEquals(row));
    return { finding: stored ? 'stored' : known, stored };
  }

  private async find(
    row: Likeness,
    line: Buffer,
    isJoined: boolean,
    past: Past,
  ): Promise<RowMatcher['latest']> {
    const before = this.latest.finding;
    if (row.anchor === undefined) return { finding: before };
    const all = await this.settled(past);
    let stored = this.claim(all, all.namesOfEquals(row));
    if (stored) return { finding: 'stored', stored };

    if (past.lost.hasUntraced) past.lost.trace(this.earlierNames.of(line, row), row.anchor);
    const loss = this.claimLoss(row, past);
    if (loss) return { finding: loss };
    stored = this.claim(all, all.namesOfSimilar(row, line));
    if (stored) return { finding: 'stored', stored };

    // An earlier version rejected such a line, or it would have been lost with its neighbours.
    if (isJoined && before !== 'stored' && before !== undefined) return { finding: before };
    const mayBeLost = past.lost.hasUntraced && (this.time ?? '') <= past.lost.untracedUntil;
    return { finding: mayBeLost ? 'doubtful' : undefined };
  }

  private async storedResult(past: Past): Promise<StoredRow | undefined> {
    if (this.latest.finding !== 'stored') return undefined;
    await this.settled(past);
    // The key of a redacted row outlives its erasure.
    if (!this.latest.stored) this.latest = { finding: 'erased' };
    return this.latest.stored;
  }

  private async settled(past: Past): Promise<StoredRows> {
    const all = await past.stored();
    this.throughSeq ??= all.throughSeq;
    for (const names of this.owed.splice(0)) this.latest.stored = this.claim(all, names);
    return all;
  }

  private claim(all: StoredRows, names: string[]): StoredRow | undefined {
    for (const name of names) {
      const rows = all.named(name);
      let at = this.passed.get(name) ?? 0;
      while (at < rows.length && this.claimed.has(rows[at]!)) at++;
      if (at > 0) this.passed.set(name, at);
      if (at === rows.length || rows[at]!.seq > this.throughSeq!) continue;
      this.claimed.add(rows[at]!);
      return rows[at];
    }
    return undefined;
  }

  private claimLoss({ anchor }: Likeness, { lost }: Past): Loss | undefined {
    if (anchor === undefined) return undefined;
    const losses = lost.at(anchor);
    const taken = this.claimedLosses.get(anchor) ?? 0;
    if (taken >= losses.length) return undefined;
    this.claimedLosses.set(anchor, taken + 1);
    // The erased come first. Which of them this line is cannot be told, so a rescan must not take it either.
    return losses[0];
  }
}
