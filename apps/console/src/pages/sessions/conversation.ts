import type { SessionEntry } from '@weir/shared/contracts/api';
import type { Part, Result, Said } from './parts';
import { readRow, type Row } from './read-row';

type Shown = Extract<SessionEntry, { line: string }>;
export type Withheld = NonNullable<Shown['withheld']>;

export type Item =
  | { kind: 'part'; part: Part; row: Row; answer?: { result: Result; row: Row } }
  | { kind: 'raw'; rows: Row[] };

/** Rows in a row that have one verdict, or that the viewer may not see. */
export type Stretch = { withheld: Withheld | null; items: Item[] } | { hidden: number };

/** How many rows may stand between the two copies of a Codex text. */
const COPY_DISTANCE = 20;

/** Each further page is then parsed by itself. */
const rows = new WeakMap<Shown, Row>();

/** Every row is in the result. Nothing moves between stretches, so nothing is shown under another's verdict. */
export function conversationOf(entries: readonly SessionEntry[], isRaw = false): Stretch[] {
  const stretches: Stretch[] = [];
  let builder = new ItemBuilder();
  for (const entry of entries) {
    const last = stretches.at(-1);
    if ('hidden' in entry) {
      if (last && 'hidden' in last) last.hidden += entry.hidden;
      else stretches.push({ hidden: entry.hidden });
      continue;
    }
    if (!last || 'hidden' in last || JSON.stringify(last.withheld) !== JSON.stringify(entry.withheld)) {
      builder = new ItemBuilder();
      stretches.push({ withheld: entry.withheld, items: builder.items });
    }
    if (!rows.has(entry)) rows.set(entry, readRow(entry.line));
    const row = rows.get(entry)!;
    if (isRaw) builder.items.push({ kind: 'raw', rows: [row] });
    else builder.add(row);
  }
  return stretches;
}

class ItemBuilder {
  readonly items: Item[] = [];
  private readonly openCalls = new Map<string, Extract<Item, { kind: 'part' }>>();
  private unpaired: { said: Said; at: number }[] = [];
  private rowCount = 0;

  add(row: Row): void {
    this.rowCount++;
    const parts = row.parts.filter((part) => !('copy' in part && part.copy && this.isSecondCopy(part)));
    for (const part of parts) this.addPart(part, row);
    if (parts.length > 0) return;
    const last = this.items.at(-1);
    if (last?.kind === 'raw') last.rows.push(row);
    else this.items.push({ kind: 'raw', rows: [row] });
  }

  private addPart(part: Part, row: Row): void {
    const call = part.kind === 'result' && this.openCalls.get(part.id);
    if (call) {
      call.answer = { result: part, row };
      this.openCalls.delete(part.id);
      return;
    }
    const item = { kind: 'part' as const, part, row };
    if (part.kind === 'call' && part.id) this.openCalls.set(part.id, item);
    this.items.push(item);
  }

  /** Either copy may come first, or alone: a fork replays only the events. */
  private isSecondCopy(said: Said): boolean {
    this.unpaired = this.unpaired
      .filter(({ at }) => this.rowCount - at <= COPY_DISTANCE)
      .slice(-COPY_DISTANCE);
    const first = this.unpaired.findLastIndex(
      ({ said: { kind, copy, text } }) =>
        kind === said.kind && copy !== said.copy && text.trim() === said.text.trim(),
    );
    if (first < 0) this.unpaired.push({ said, at: this.rowCount });
    else this.unpaired.splice(first, 1);
    return first >= 0;
  }
}
