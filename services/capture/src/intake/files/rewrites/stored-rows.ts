import type { Rewriting } from '@weir/agents/rewriting';
import type { Scope } from '@weir/shared/store/segments';
import { contentDigest, type Likeness, likenessOf } from '../../../rows/drafts/likeness';

const MARKER = '[redacted:';

export interface StoredRow {
  /** Of its segment. */
  seq: number;
  scope: Scope;
}

/** A session's stored rows of one source, under each name by which a line may ask for one. */
export class StoredRows {
  throughSeq = 0;
  private readonly byName = new Map<string, StoredRow[]>();

  constructor(private readonly rewriting: Rewriting) {}

  add(line: Buffer, stored: StoredRow): void {
    const row = likenessOf(line, this.rewriting);
    const names = [`id ${row.id}`, `any ${row.anchor}`, ...this.namesOfEquals(row)];
    if (line.includes(MARKER)) names.push(`redacted ${row.anchor}`);
    if (this.rewriting.mayBeConverted?.(row.data) === false) names.push(`unconverted ${row.anchor}`);
    for (const name of names) if (!this.byName.get(name)?.push(stored)) this.byName.set(name, [stored]);
  }

  named(name: string): readonly StoredRow[] {
    return this.byName.get(name) ?? [];
  }

  /** For a line whose key is stored. Its id changes with the redactor. */
  static namesOfItself({ id, anchor }: Likeness): string[] {
    return [`id ${id}`, `any ${anchor}`];
  }

  namesOfEquals(row: Likeness): string[] {
    return [`equal ${row.anchor} ${contentDigest(row, this.rewriting)}`];
  }

  /** Contents cannot be compared across a conversion, nor where a redactor has been at either. */
  namesOfSimilar({ anchor, data }: Likeness, line: Buffer): string[] {
    const names = [`${line.includes(MARKER) ? 'any' : 'redacted'} ${anchor}`];
    return this.rewriting.mayBeConverted?.(data) ? [`unconverted ${anchor}`, ...names] : names;
  }
}
