import type { JsonObject } from './json';

/** How to know a client's line again after the client, or a tool, has written its file anew. */
export interface Rewriting {
  /**
   * With its time, this picks a line out of its session, and no rewrite changes it. Several lines may share one.
   * Undefined for a line that a rewrite adds by itself, which goes with the line before it.
   */
  anchorOf(line: JsonObject): string | undefined;
  /** What a rewrite keeps of the line, apart from spelling and paths. */
  contentOf(line: JsonObject): unknown;
  /** Whether it may be the client's conversion of an earlier line, of which only the anchor is left. */
  mayBeConverted?(line: JsonObject): boolean;
  /** What compact JSON text may have been before the client's own rewrite. */
  earlierForms?(text: string): string[];
}

const PATH = /(?<![\w.-])(?:~|[a-z]:)?[\\/][^\s"'`<>]*/gi;
const ANCHOR_CHARS = 128;

/** Tools that move a project change its path wherever it is spelt. */
export function withoutPaths(text: string, cwd: string | null): string {
  if (!text.includes('/') && !text.includes('\\')) return text;
  // The cwd may hold spaces.
  return (cwd?.includes(' ') ? text.replaceAll(cwd, '/') : text).replace(PATH, '/');
}

/** For a line with no id: the start of each of its plain members. */
export function plainMembersOf(line: JsonObject): string {
  const members = Object.keys(line)
    .filter((name) => name !== 'cwd' && name !== 'ordinal' && typeof line[name] !== 'object')
    .sort();
  return JSON.stringify(
    members.map((name) =>
      withoutPaths(String(line[name]).slice(0, 32 * ANCHOR_CHARS), null).slice(0, ANCHOR_CHARS),
    ),
  );
}
