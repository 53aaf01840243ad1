import type { SegmentIndex } from '@weir/shared/store/segments';
import type { SessionRows } from './session-rows';
import { headOf } from '../../rows/drafts/row-head';

/** Finds the lines that one part of a session has stored but cannot read. Erased and ignored rows do not count. */
export class MissingRows {
  private readonly present = new Set<string>();

  constructor(
    private readonly known: SessionRows,
    private readonly isErased: (source: string, id: string) => boolean,
  ) {}

  addPresent(lines: Buffer[]): void {
    for (const line of lines) this.present.add(nameOf(headOf(line)));
  }

  /** The missing lines among these, each once and in order. Split by source and actor, as no segment mixes those. */
  among(lines: Buffer[], only?: Pick<SegmentIndex, 'source' | 'actor'>): Buffer[][] {
    const seen = new Set<string>();
    const lists = new Map<string, Buffer[]>();
    for (const line of lines) {
      const head = headOf(line);
      const { id, source, actor } = head;
      const name = nameOf(head);
      if (
        this.present.has(name) ||
        seen.has(name) ||
        (only && (only.source !== source || only.actor !== actor))
      )
        continue;
      if (this.known.stateOf(source, id) !== 'stored' || this.isErased(source, id)) continue;
      seen.add(name);
      const list = JSON.stringify([source, actor]);
      if (!lists.get(list)?.push(line)) lists.set(list, [line]);
    }
    return [...lists.values()];
  }
}

function nameOf({ source, id }: { source: string; id: string }): string {
  return JSON.stringify([source, id]);
}
