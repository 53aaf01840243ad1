import { Injectable } from '@nestjs/common';
import type { Transaction } from '@weir/shared/platform/database';
import { partKeyOf } from '@weir/shared/store/sessions';
import { type Draft, type Fate, linesOf } from '../../rows/drafts/draft';
import { dataDigest, idOf } from '../../rows/drafts/row-head';
import { KnownRows } from './known-rows';
import { SegmentRewriter } from '@weir/shared/store/tables';
import type { SealedRows } from '@weir/shared/store/segments';
import type { SessionRows } from './session-rows';

const PAGE_SEGMENTS = 16;

/** A draft of a session that has several senders, whose partition is locked. */
export interface SharedDraft {
  draft: Draft;
  sessionKey: string;
  partition: number;
  own: SessionRows;
  /** By the key of each other part. */
  others: Map<string, SessionRows>;
  /** The drafts that the other parts get in the same append. */
  coming: { draft: Draft; keeps: boolean[]; keys: { stored: string[] } }[];
}

/**
 * Finds the rows that another sender has sent with the same id and data. Only an id that two senders use costs
 * anything: the stored rows are then opened and compared.
 */
@Injectable()
export class OthersRows {
  constructor(
    private readonly knownRows: KnownRows,
    private readonly rewriter: SegmentRewriter,
  ) {}

  /** Keyed by the row's position in the draft. */
  async fatesOf(tx: Transaction, shared: SharedDraft): Promise<Map<number, Fate>> {
    const { draft, own, others, coming } = shared;
    const { source } = draft.index;
    const comingKeys = new Set(coming.flatMap(({ keys }) => keys.stored));
    const parts = [...others.values()];
    const isStored = (name: string): boolean =>
      comingKeys.has(name) || parts.some((part) => part.stateOf(source, name) === 'stored');
    const isErased = (name: string): boolean =>
      parts.some((part) => this.knownRows.erasedIn(part, source)(name));
    const rivals = draft.rowKeys
      .map((key, row) => ({ row, names: [key, draft.redacted.get(row) ?? key] }))
      .filter(({ names }) => !names.some((name) => own.stateOf(source, name) === 'stored'))
      .filter(({ names }) => names.some((name) => isStored(name) || isErased(name)));
    const fates = new Map<number, Fate>();
    if (rivals.length === 0) return fates;

    const lines = await linesOf(draft);
    const stored = await this.digestsOf(
      tx,
      shared,
      new Set(rivals.flatMap(({ names }) => names).filter(isStored)),
    );
    const withLosses = [...others.keys()].filter((key) => others.get(key)!.erased);
    const wasErased = await this.knownRows.erasedWithData(tx, withLosses, source);
    for (const { row, names } of rivals) {
      const digest = dataDigest(lines[row]!);
      const found = names.flatMap((name) => stored.get(name) ?? []);
      if (found.includes(digest)) fates.set(row, 'stored');
      else if (names.some((name) => wasErased(name, digest))) fates.set(row, 'erased');
      // A stored key that is no row's id is the hash of a line before its redaction, so the data is the same.
      else if (found.length === 0 && names.some(isStored)) fates.set(row, 'stored');
    }
    return fates;
  }

  /** Digests of the data that the other parts hold under each of these ids. */
  private async digestsOf(
    tx: Transaction,
    shared: SharedDraft,
    ids: Set<string>,
  ): Promise<Map<string, string[]>> {
    const { draft, sessionKey, partition, others, coming } = shared;
    const digests = new Map<string, string[]>();
    if (ids.size === 0) return digests;
    const read = async (rows: SealedRows, keeps?: boolean[]): Promise<void> => {
      for (const [row, line] of (await linesOf(rows)).entries()) {
        const id = idOf(line);
        if (ids.has(id) && keeps?.[row] !== false)
          digests.set(id, [...(digests.get(id) ?? []), dataDigest(line)]);
      }
    };
    for (const one of coming) await read(one.draft, one.keeps);
    const seqs = (await this.rewriter.list(tx, [sessionKey]))
      .filter(({ index }) => index?.source === draft.index.source && others.has(partKeyOf(index)))
      .map(({ seq }) => seq);
    while (seqs.length > 0)
      for (const segment of await this.rewriter.read(tx, partition, seqs.splice(0, PAGE_SEGMENTS)))
        await read(segment);
    return digests;
  }
}
