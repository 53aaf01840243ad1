import type { IngestCounts } from '@weir/shared/contracts/api';
import { DAMAGED, type Ruling } from '@weir/shared/store/judge';
import { type Draft, type Fate, scopeOfRows } from '../../rows/drafts/draft';
import type { KeyList, RowState } from './session-rows';

export interface Tally extends IngestCounts {
  pending: number;
  /** Some of the ignored rows had been erased, so nothing that was learnt from judging them may be kept. */
  hasErased?: true;
  /** The positions of the rows that are remembered as ignored from now on. */
  newlyIgnored?: number[];
  /** The problem that keeps the pending rows waiting. */
  waitsFor?: string;
}

export interface Sorted {
  tally: Tally;
  /** For each row, whether to store it. */
  keeps: boolean[];
  keys: KeyList;
  /** The scopes of the rows that had not been erased. */
  newScopes: Set<number>;
  /** The scopes of the rows that are pending. */
  pendingScopes: Set<number>;
}

export interface SortingContext {
  /** The session's rows in the store. */
  known: (key: string) => RowState | undefined;
  isErased(key: string): boolean;
  /** The fates of the rows that another sender has sent too, by position. */
  ofOthers?: Map<number, Fate>;
  /** The session is a recorded run, which takes no new rows this way. */
  isClosed: boolean;
  /** Damage hides which of the rows the session has had. */
  awaitsRepair?: boolean;
  /** The keys that this append has accepted so far. Sorting adds to it. */
  taken: Set<string>;
  /** The problem that an earlier row of the session waits on. Later rows wait too, to stay in order. */
  waitsFor: string | undefined;
  /** Lines that were ignored once stay so. */
  remembersIgnored: boolean;
}

export function sortRows(draft: Draft, rulings: Ruling[], context: SortingContext): Sorted {
  const { known, taken, remembersIgnored } = context;
  const tally: Tally = { rows: 0, duplicates: 0, ignored: 0, redacted: 0, pending: 0 };
  const keys: KeyList = { source: draft.index.source, stored: [], ignored: [], agent: draft.agent };
  const isStored = (key: string): boolean => known(key) === 'stored' || taken.has(key);
  const isErased = (key: string | undefined): boolean => key !== undefined && context.isErased(key);
  const newScopes = new Set<number>();
  const pendingScopes = new Set<number>();
  let waitsFor = context.waitsFor;

  const keeps = scopeOfRows(draft.index).map((scope, row) => {
    const key = draft.rowKeys[row]!;
    const ruling = rulings[scope]!;
    const id = draft.redacted.get(row);
    const fate = context.ofOthers?.get(row) ?? draft.fates?.get(row);
    const before = fate ?? known(key);
    const result = draft.partOf.get(row);
    if (before === 'erased' || isErased(key) || isErased(id) || isErased(result)) {
      tally.ignored++;
      tally.hasErased = true;
      return false;
    }
    if (context.awaitsRepair) {
      tally.pending++;
      pendingScopes.add(scope);
      tally.waitsFor = DAMAGED.problem;
      return false;
    }
    const isDuplicate = before === 'stored' || taken.has(key) || (id !== undefined && isStored(id));
    if (context.isClosed) {
      tally[isDuplicate ? 'duplicates' : 'ignored']++;
      return false;
    }
    newScopes.add(scope);
    if (isDuplicate) {
      tally.duplicates++;
    } else if (ruling.class === 'ignore' || (before === 'ignored' && remembersIgnored)) {
      tally.ignored++;
      // A rewritten line is already remembered in its first form. A side file is remembered under its own key too.
      if (known(key) === undefined && (fate === undefined || result !== undefined)) {
        keys.ignored.push(key);
        (tally.newlyIgnored ??= []).push(row);
      }
    } else if ((waitsFor ??= ruling.problem) !== undefined) {
      tally.pending++;
      pendingScopes.add(scope);
      tally.waitsFor = waitsFor;
    } else {
      tally.rows++;
      taken.add(key);
      keys.stored.push(key);
      if (id !== undefined) tally.redacted++;
      // So that Weir's own export of this row is a duplicate too.
      if (id !== undefined && id !== key) keys.stored.push(id);
      return true;
    }
    return false;
  });
  return { tally, keeps, keys, newScopes, pendingScopes };
}

export function addCounts(total: IngestCounts, more: IngestCounts): void {
  total.rows += more.rows;
  total.duplicates += more.duplicates;
  total.ignored += more.ignored;
  total.redacted += more.redacted;
}
