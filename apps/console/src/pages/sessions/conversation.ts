import type { Message, ToolResult } from '@weir/agents/events';
import type { SessionEntry } from '@weir/shared/contracts/api';
import { readRow, type SessionRow, type ShownEvent } from './read-row';

type Shown = Extract<SessionEntry, { line: string }>;
export type Withheld = NonNullable<Shown['withheld']>;

export type Item =
  | { kind: 'event'; event: ShownEvent; row: SessionRow; answer?: { result: ToolResult; row: SessionRow } }
  | { kind: 'raw'; rows: SessionRow[] };

/** Consecutive rows that have one verdict, or that the viewer may not see. */
export type RowGroup = { withheld: Withheld | null; items: Item[] } | { hidden: number };

/** How many rows may stand between the two copies of a text. */
const COPY_DISTANCE = 20;

/** Each further page is then parsed by itself. */
const rows = new WeakMap<Shown, SessionRow>();

/** Every row is in the result. Nothing moves between groups, so nothing is shown under another's verdict. */
export function conversationOf(entries: readonly SessionEntry[], isRaw = false): RowGroup[] {
  const groups: RowGroup[] = [];
  let builder = new ItemBuilder();
  for (const entry of entries) {
    const last = groups.at(-1);
    if ('hidden' in entry) {
      if (last && 'hidden' in last) last.hidden += entry.hidden;
      else groups.push({ hidden: entry.hidden });
      continue;
    }
    if (!last || 'hidden' in last || JSON.stringify(last.withheld) !== JSON.stringify(entry.withheld)) {
      builder = new ItemBuilder();
      groups.push({ withheld: entry.withheld, items: builder.items });
    }
    if (!rows.has(entry)) rows.set(entry, readRow(entry.line));
    const row = rows.get(entry)!;
    if (isRaw) builder.items.push({ kind: 'raw', rows: [row] });
    else builder.add(row);
  }
  return groups;
}

class ItemBuilder {
  readonly items: Item[] = [];
  private readonly openCalls = new Map<string, Extract<Item, { kind: 'event' }>>();
  private unpaired: { message: Message; at: number }[] = [];
  private rowCount = 0;

  add(row: SessionRow): void {
    this.rowCount++;
    const events = row.events.filter((event) => !('copy' in event && event.copy && this.isSecondCopy(event)));
    for (const event of events) this.addEvent(event, row);
    if (events.length > 0) return;
    const last = this.items.at(-1);
    if (last?.kind === 'raw') last.rows.push(row);
    else this.items.push({ kind: 'raw', rows: [row] });
  }

  private addEvent(event: ShownEvent, row: SessionRow): void {
    const call = event.kind === 'result' && this.openCalls.get(event.id);
    if (call) {
      call.answer = { result: event, row };
      this.openCalls.delete(event.id);
      return;
    }
    const item = { kind: 'event' as const, event, row };
    if (event.kind === 'call' && event.id) this.openCalls.set(event.id, item);
    this.items.push(item);
  }

  /** Either copy may come first, or alone: a fork replays only the events. */
  private isSecondCopy(message: Message): boolean {
    this.unpaired = this.unpaired
      .filter(({ at }) => this.rowCount - at <= COPY_DISTANCE)
      .slice(-COPY_DISTANCE);
    const first = this.unpaired.findLastIndex(
      ({ message: { kind, copy, text } }) =>
        kind === message.kind && copy !== message.copy && text.trim() === message.text.trim(),
    );
    if (first < 0) this.unpaired.push({ message, at: this.rowCount });
    else this.unpaired.splice(first, 1);
    return first >= 0;
  }
}
