import { isUtf8 } from 'node:buffer';
import { utimesSync, writeFileSync } from 'node:fs';
import { eachLine, openBody, placesOf, type Scope } from '@weir/shared/store/segments';
import { JsonLinesSource } from '../../services/capture/src/intake/json-lines/json-lines-source';
import type { LinesCursor } from '../../services/capture/src/intake/json-lines/lines-cursor';
import { scopeOfRows } from '../../services/capture/src/rows/drafts/draft';
import { openSummary } from '../../services/capture/src/rows/usage/summary';

export const DIRECTORIES = { open: '/home/ada/shop', closed: '/home/ada/diary' };
const MACHINE = { name: 'laptop', userHome: '/home/ada', weirHome: '/home/ada/.weir', transcriptRoots: [] };

export interface ReadRow {
  line: string;
  session: string;
  scope: Scope;
}

/** Writes a file, reads it as the import's thread does, and opens what that would store. */
export async function read(path: string, content: Buffer, cursor?: LinesCursor, isGrowing = false) {
  writeFileSync(path, content);
  if (!isGrowing) utimesSync(path, 1, 1);
  const rows: ReadRow[] = [];
  const [rejected, marks] = [[], []];
  const job = { files: [], actor: 'ada', machine: MACHINE, redacts: true };
  for await (const part of new JsonLinesSource().read({ path, isNamed: true, cursor }, job)) {
    rejected.push(...part.rejected);
    // As it comes back from the store.
    if (part.cursor) cursor = JSON.parse(JSON.stringify(part.cursor));
    for (const { key, body, bytes, index, usage } of await part.drafts) {
      const scopes = scopeOfRows(index).map((place) => index.scopes[place]);
      for (const line of eachLine(await openBody(key, body, bytes)))
        rows.push({ line: line.toString().slice(0, -1), session: index.session, scope: scopes.shift() });
      marks.push(...(openSummary(key, usage) ?? []));
    }
  }
  return { rows, rejected, marks, cursor };
}

/** A file's lines that are not blank, cut without the product's splitter. */
export function linesOf(content: Buffer) {
  return content
    .toString('latin1')
    .split('\n')
    .map((text, at) => ({ number: at + 1, text: text.replace(/^\xef\xbb\xbf|\r+$/g, '') }))
    .filter(({ text }) => /[^ \t\r]/.test(text))
    .map(({ number, text }) => ({ number, bytes: Buffer.from(text, 'latin1') }));
}

export function isJsonObject(bytes: Buffer) {
  try {
    return isUtf8(bytes) && JSON.stringify(JSON.parse(bytes.toString()), []) === '{}';
  } catch {
    return false;
  }
}

/** Whether `stored` is `original` with nothing changed, but for stretches that became markers. */
export function isRedactionOf(original: string, stored: string) {
  const [first, ...rest] = stored.split(/\[redacted:[a-z-]+\]/);
  const last = rest.pop();
  if (last === undefined) return stored === original;
  let at = first.length;
  for (const kept of rest)
    at = original.includes(kept, at) ? original.indexOf(kept, at) + kept.length : Infinity;
  return original.startsWith(first) && original.endsWith(last) && at + last.length <= original.length;
}

function namesClosed({ scope }: ReadRow) {
  const { closed } = DIRECTORIES;
  return placesOf(scope).some((subject) => {
    const path = `${subject.slice(subject.indexOf(':') + 1).replace(/\/$/, '')}/`;
    return path.startsWith(`${closed}/`) || (subject.startsWith('searched:') && closed.startsWith(path));
  });
}

/** Whether a rule on the closed directory would hold this row back. */
export function isHeld(row: ReadRow, all: ReadRow[]) {
  const isPrivate = (one: ReadRow) => one.scope.unplaced || namesClosed(one);
  return (
    isPrivate(row) || (row.scope.retells && all.some((one) => one.session === row.session && isPrivate(one)))
  );
}
