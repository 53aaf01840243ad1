import { hash } from 'node:crypto';
import { clientOf } from '@weir/agents/clients';
import { asObject, type JsonObject } from '@weir/agents/json';
import { type Rewriting, withoutPaths } from '@weir/agents/rewriting';

/** Rewrites add or change these, and nothing else hangs on them. */
const PASSED_OVER = new Set(['cwd', 'ordinal', 'history_mode']);

/** What is left of a row when its transcript is rewritten. */
export interface Likeness {
  id: string;
  time: string | null;
  cwd: string | null;
  line?: number;
  data: JsonObject;
  /** Undefined for a line that only a rewrite adds. */
  anchor: string | undefined;
}

export function rewritingOf(source: string): Rewriting | undefined {
  return clientOf(source)?.reader.rewriting;
}

export function likenessOf(row: Buffer, rewriting: Rewriting): Likeness {
  const { id, time, cwd, line, ...rest } = JSON.parse(row.toString()) as Likeness;
  const data = asObject(rest.data) ?? {};
  const own = rewriting.anchorOf(data);
  return {
    id,
    time,
    cwd,
    line,
    data,
    anchor: own && hash('sha256', `${time} ${own}`, 'base64').slice(0, 20),
  };
}

/** Empty for a row that no transcript's line can be taken for. */
export function anchorOf(row: Buffer, source: string): string {
  const rewriting = rewritingOf(source);
  return (rewriting && likenessOf(row, rewriting).anchor) ?? '';
}

/** The same whatever the spacing, escapes, order of members and paths. No recursion, as lines nest without limit. */
export function contentDigest({ data, cwd }: Likeness, rewriting: Rewriting): string {
  let text = '';
  for (const unread = [rewriting.contentOf(data)]; unread.length > 0;) {
    const value = unread.pop();
    if (Array.isArray(value)) {
      text += `[${value.length}`;
      for (const element of value) unread.push(element);
    } else if (typeof value === 'object' && value !== null) {
      const members = Object.entries(value).filter(
        ([name, member]) => member !== null && !PASSED_OVER.has(name),
      );
      text += `{${members.length}`;
      for (const member of members.sort(([one], [other]) => (one < other ? -1 : 1))) unread.push(...member);
    } else {
      text +=
        typeof value === 'string' ? `\0"${withoutPaths(value, cwd)}` : `\0${JSON.stringify(value ?? null)}`;
    }
  }
  return hash('sha256', text, 'base64').slice(0, 20);
}
