import { hash } from 'node:crypto';
import { DigestTable } from '../../rows/drafts/digest-table';

const STATES = [undefined, 'stored', 'ignored'] as const;
/** The most in one list, so that its JSON fits in a string. */
const MAX_ANCHORS = 1_000_000;
const LINE_KEY = /^[0-9a-f]{40}$/;

/** The last list that was read: its id, and the start of its seal, which no other list shares. */
export const NO_LIST = { id: 0, start: '' };

export type RowState = 'stored' | 'ignored';

/** The keys of some rows of one source in one session. */
export interface KeyList {
  source: string;
  stored: string[];
  /** Lines that an import ignored. A copy of their file must not bring them in after the rule is removed. */
  ignored: string[];
  /** Fingerprints of the keys of rows that are gone, of any source. */
  erased?: string[];
  /** The agent whose transcript the rows are from. If unset, they may be from any. */
  agent?: string;
  /** For rows that are erased or ignored: the fingerprints of the key and of the anchor, which may be empty. */
  anchors?: [row: string, anchor: string][];
  /** For erased rows: the fingerprints of the key and of the data. Other senders may use the key for other data. */
  erasedData?: [row: string, data: string][];
  /** No erased or ignored row that has no anchor is later than this. */
  untracedUntil?: string;
  /** For rows that an upgrade has redacted further, and so renamed. */
  formerIds?: [id: string, former: string][];
  /** The session's earlier lists have been deleted, so a cache must drop them too. */
  isFirst?: true;
  /** Marks a placeholder for a list that cannot be read. It is never saved. */
  isDamaged?: true;
}

/** What became of each row that a session has had, by source and key. */
export class SessionRows {
  through = NO_LIST;
  size = 0;
  erased: DigestTable | undefined;
  hasIgnored = false;
  isDamaged = false;
  private readonly agents = new Set<string | undefined>();
  private readonly bySource = new Map<string, DigestTable>();

  get sources(): string[] {
    return [...this.bySource.keys()].filter(Boolean);
  }

  mayHaveHad(agent: string): boolean {
    return this.agents.has(agent) || this.agents.has(undefined);
  }

  stateOf(source: string, key: string): RowState | undefined {
    return STATES[this.bySource.get(source)?.get(digestOf(key)) ?? 0];
  }

  add({ source, stored, ignored, erased = [], agent, isFirst, isDamaged }: KeyList): void {
    this.isDamaged = isDamaged ?? (this.isDamaged && !isFirst);
    if (isFirst) {
      this.bySource.clear();
      this.agents.clear();
      this.erased = undefined;
      this.hasIgnored = false;
      this.size = 0;
    }
    if (stored.length + ignored.length + erased.length > 0) this.agents.add(agent);
    this.hasIgnored ||= ignored.length > 0;
    for (const fingerprint of erased) (this.erased ??= new DigestTable(24)).set(fingerprint, 1);
    const rows = this.bySource.get(source) ?? new DigestTable(40);
    this.bySource.set(source, rows);
    for (const key of ignored) rows.set(digestOf(key), STATES.indexOf('ignored'));
    for (const key of stored) rows.set(digestOf(key), STATES.indexOf('stored'));
    this.size += stored.length + ignored.length + erased.length;
  }
}

/** The key of a transcript's line is a digest already. */
function digestOf(key: string): string {
  return LINE_KEY.test(key) ? key : hash('sha256', JSON.stringify(['row key', key]));
}

/** Like `SessionRows`, but with the keys themselves, so that an erasure can rewrite the lists. */
export class SessionKeys {
  through = NO_LIST;
  isDamaged = false;
  untracedUntil: string | undefined;
  readonly erased = new Set<string>();
  readonly anchors = new Map<string, string>();
  readonly erasedData = new Map<string, string>();
  readonly formerIds = new Map<string, string>();
  private readonly bySource = new Map<string, Map<string, RowState>>();

  get sources(): string[] {
    return [...this.bySource.keys()];
  }

  of(source: string): Map<string, RowState> {
    const rows = this.bySource.get(source) ?? new Map<string, RowState>();
    this.bySource.set(source, rows);
    return rows;
  }

  add({
    source,
    stored,
    ignored,
    erased = [],
    anchors = [],
    erasedData = [],
    formerIds = [],
    untracedUntil,
    isFirst,
    isDamaged,
  }: KeyList): void {
    this.isDamaged = isDamaged ?? (this.isDamaged && !isFirst);
    if (isFirst) {
      this.bySource.clear();
      this.erased.clear();
      this.anchors.clear();
      this.erasedData.clear();
      this.formerIds.clear();
      this.untracedUntil = undefined;
    }
    this.untracedUntil = untracedUntil ?? this.untracedUntil;
    for (const [row, anchor] of anchors) this.anchors.set(row, anchor);
    for (const [row, data] of erasedData) this.erasedData.set(row, data);
    for (const [id, former] of formerIds) this.formerIds.set(id, former);
    for (const fingerprint of erased) this.erased.add(fingerprint);
    const rows = this.of(source);
    for (const key of ignored) rows.set(key, 'ignored');
    for (const key of stored) rows.set(key, 'stored');
  }

  /** The whole state, as lists that replace the stored ones. */
  toLists(): KeyList[] {
    const lists = Array.from(this.bySource, ([source, rows]) => {
      const those = (state: string): string[] => [...rows.keys()].filter((key) => rows.get(key) === state);
      return { source, stored: those('stored'), ignored: those('ignored') };
    });
    const none = { source: '', stored: [], ignored: [] };
    const anchorLists: KeyList[] = [];
    for (const left = [...this.anchors]; left.length > 0;)
      anchorLists.push({ ...none, anchors: left.splice(-MAX_ANCHORS) });
    for (const left = [...this.erasedData]; left.length > 0;)
      anchorLists.push({ ...none, erasedData: left.splice(-MAX_ANCHORS) });
    return [
      { ...none, erased: [...this.erased], untracedUntil: this.untracedUntil, isFirst: true },
      ...anchorLists,
      ...(this.formerIds.size > 0 ? [{ ...none, formerIds: [...this.formerIds] }] : []),
      ...lists.filter(({ stored, ignored }) => stored.length + ignored.length > 0),
    ];
  }
}
