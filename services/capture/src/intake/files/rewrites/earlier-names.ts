import type { Rewriting } from '@weir/agents/rewriting';
import type { Likeness } from '../../../rows/drafts/likeness';
import { dataOf } from '../../../rows/drafts/row-head';
import { lineHash, rowName } from '../../../rows/drafts/row-id';

/** The keys and ids that a file's lines would have had before the rewrites that can be undone. */
export class EarlierNames {
  private readonly repeats = new Map<string, number>();

  constructor(
    private readonly source: string,
    private readonly session: string,
    private readonly rewriting: Rewriting,
  ) {}

  of(row: Buffer, { data, line = 0 }: Likeness): string[] {
    const texts = [dataOf(row).toString(), ...compact(data)];
    const forms = new Set(texts.flatMap((text) => this.rewriting.earlierForms?.(text) ?? text));
    return [...forms].flatMap((form) => {
      const hash = lineHash(Buffer.from(form));
      const repeat = this.repeats.get(hash) ?? 0;
      this.repeats.set(hash, repeat + 1);
      return [repeat, -line].map((count) => rowName(hash, this.source, this.session, count));
    });
  }
}

function compact(data: unknown): string[] {
  try {
    return [JSON.stringify(data)];
  } catch (error) {
    // It is nested too deeply.
    if (error instanceof RangeError) return [];
    throw error;
  }
}
