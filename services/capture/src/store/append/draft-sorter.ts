import { Injectable } from '@nestjs/common';
import type { Transaction } from '@weir/shared/platform/database';
import { type FactsBySession, type Part, partsOf } from '@weir/shared/store/sessions';
import type { Ruling } from '@weir/shared/store/judge';
import type { Draft } from '../../rows/drafts/draft';
import { KnownRows } from './known-rows';
import { OthersRows } from './others-rows';
import { SessionRows } from './session-rows';
import { type Sorted, sortRows } from './sort-rows';

export interface SortOptions {
  /** `remember`: ignored lines stay so. `reconsider`: a rescan judges them again. `forget`: they are not recorded. */
  ignored: 'remember' | 'reconsider' | 'forget';
  /** The problem that each blocked session waits on, by part key. Sorting adds to it. */
  waiting: Map<string, string>;
}

export interface PlacedDraft {
  draft: Draft;
  sessionKey: string;
  partKey: string;
  /** Saved in the facts if this draft begins a new part. */
  part: Part;
  partition: number;
}

export interface JudgedDrafts {
  placed: PlacedDraft[];
  rulings: Ruling[][];
  /** The facts of all parts of the drafts' sessions. */
  facts: FactsBySession;
}

export type SortedDraft = PlacedDraft &
  Sorted & {
    isErased: boolean;
    /** Set if the draft repeats a row that was erased from another sender's part: the partly erased parts. */
    erasedIn?: string[];
  };

/** Compares an append's drafts with the rows that their sessions already have. Their partitions must be locked. */
@Injectable()
export class DraftSorter {
  constructor(
    private readonly knownRows: KnownRows,
    private readonly othersRows: OthersRows,
  ) {}

  async sort(
    tx: Transaction,
    { placed, rulings, facts }: JudgedDrafts,
    options: SortOptions,
    closed: Set<PlacedDraft>,
  ): Promise<SortedDraft[]> {
    const parts = new Map(placed.map(({ sessionKey }) => [sessionKey, new Set(partsOf(sessionKey, facts))]));
    for (const { sessionKey, partKey } of placed) parts.get(sessionKey)!.add(partKey);
    const known = await this.knownRows.load(
      tx,
      placed.flatMap(({ draft, sessionKey }) => (draft.isAllNew ? [] : [...parts.get(sessionKey)!])),
    );
    const taken = new Map<string, Set<string>>();
    const sorted: SortedDraft[] = [];
    for (const [at, entry] of placed.entries()) {
      const { draft, sessionKey, partKey } = entry;
      const { source } = draft.index;
      const thread = `${partKey} ${source}`;
      if (!taken.has(thread)) taken.set(thread, new Set());
      const own = known.get(partKey) ?? new SessionRows();
      const otherKeys = draft.isAllNew ? [] : [...parts.get(sessionKey)!].filter((key) => key !== partKey);
      const others = new Map(otherKeys.map((key) => [key, known.get(key)!]));
      const isComing = (one: PlacedDraft): boolean =>
        others.has(one.partKey) && one.draft.index.source === source;
      // The facts too, because the session may have been erased since it was judged.
      const isErased = rulings[at]![0]?.isErased ?? facts.get(partKey)?.erased === 'wholly';
      const ofOthers =
        others.size > 0 && !isErased
          ? await this.othersRows.fatesOf(tx, { ...entry, own, others, coming: sorted.filter(isComing) })
          : undefined;
      const result = sortRows(draft, rulings[at]!, {
        known: (key) => own.stateOf(source, key),
        isErased: isErased ? () => true : this.knownRows.erasedIn(own, source),
        ofOthers,
        awaitsRepair:
          draft.awaitsRepair ??
          [...parts.get(sessionKey)!].some((key) => known.get(key)?.isDamaged || facts.get(key)?.isDamaged),
        isClosed: closed.has(entry),
        taken: taken.get(thread)!,
        waitsFor: options.waiting.get(partKey),
        remembersIgnored: options.ignored === 'remember',
      });
      if (result.tally.waitsFor) options.waiting.set(partKey, result.tally.waitsFor);
      const erasedIn =
        ofOthers && !closed.has(entry) && [...ofOthers.values()].includes('erased')
          ? otherKeys.filter((key) => facts.get(key)?.erased === 'partly')
          : undefined;
      sorted.push({ ...entry, ...result, isErased, erasedIn });
    }
    return sorted;
  }
}
