import { isAbsolutePath } from '../../parse-path';
import type { ReaderContext } from '../reader';
import type { OutputLayout } from '../paths/places';
import type { ShownPlaces } from './shown-places';

const HEADERS =
  /^(?:diff --git (.+)|(?:diff --(?:cc|combined)|(?:rename|copy) (?:from|to)) (.+)|(?:--- |\+\+\+ )("?[ab]\/.+)|--- (.+)\r?\n\+\+\+ (.+)|Only in ([^:\n]+): )/gm;
const SHORT_STATUS = String.raw`(?:[MTADRCU?!][ MTADRCU?!]| [MTADRC]) (\S.*)`;
/** A pattern for each of git's lists. The name is the first group that matches. */
const LISTS = {
  status: new RegExp(String.raw`^(?:${SHORT_STATUS}|\t(?:[a-z ]{4,20}: +)?(\S.*)|Would remove (.+))`, 'gm'),
  porcelain: new RegExp(String.raw`^(?:${SHORT_STATUS}|[12u] \S\S (?:\S+ ){6}(.+)|[?!] (.+))`, 'gm'),
  changes:
    /^(?: ([^\s|][^|\n]*)\| +(?:\d+(?: [+-]*)?$|Bin )|(?:[\d-]+\t[\d-]+|(?::[\d a-f.]+)?[A-Z]\d{0,3})\t(.+)| (?:create|delete) mode \d+ (.+)| rename (.+) \(\d+%\)$)/gm,
  'changed-names': /^(?![\da-f]{7,64} |[A-Z]\w+: |commit )([^\s+@-].*)/gm,
} satisfies Partial<Record<OutputLayout, RegExp>>;
/** Most of git's outputs contain none of these, and can skip the slower pattern. */
const CHANGE_MARKS = ['| ', '\t', '100644 ', '100755 ', '120000 ', '%)'];
const ESCAPES: Readonly<Record<string, string>> = { t: '\t', n: '\n' };

export type GitLayout = keyof typeof LISTS;
export const GIT_LAYOUTS = Object.keys(LISTS) as GitLayout[];

/** Reads the names that git prints when it is run in `base`. Most start from the top of the repository. */
export class GitNames {
  private root: string | undefined | null = null;

  constructor(
    private readonly base: string,
    private readonly shown: ShownPlaces,
    private readonly context: ReaderContext,
  ) {}

  showDiffs(text: string): void {
    let isGit = false;
    for (const [, pair, whole, prefixed, before, after, directory] of text.matchAll(HEADERS)) {
      isGit ||= pair !== undefined;
      if (pair !== undefined) for (const name of namesInPair(pair)) this.fromRoot(name, true);
      else if (whole !== undefined) this.fromRoot(unquoted(whole), true);
      else if (prefixed !== undefined) this.fromRoot(withoutDate(prefixed).slice(2), true);
      else if (directory !== undefined) this.shown.name(directory, this.base);
      // Git's own diffs name their files in the header above, where a prefix can be told from a name.
      else if (!isGit || /\t\d/.test(after ?? '')) {
        for (const name of [before, after].map((side) => withoutDate(side ?? ''))) {
          if (name !== '/dev/null') this.shown.content(name, this.base);
        }
      }
    }
  }

  showList(text: string, layout: GitLayout): void {
    if (layout === 'changes' && !CHANGE_MARKS.some((mark) => text.includes(mark))) return;
    for (const match of text.matchAll(LISTS[layout])) {
      for (const name of renamed((match.slice(1).find(Boolean) ?? '').trimEnd())) {
        if (name.startsWith('.../')) this.shown.somewhere(name.slice(4));
        else if (layout === 'status') this.shown.name(name, this.base);
        else this.fromRoot(name, false);
      }
    }
  }

  private fromRoot(name: string, hasContent: boolean): void {
    const { shown, base } = this;
    if (name === '' || name === 'dev/null') return;
    if (this.root === null) this.root = this.context.repositoryRoot?.(base);
    const root = isAbsolutePath(name) || name.startsWith('../') ? base : (this.root ?? overlap(base, name));
    if (root === undefined) shown.somewhere(name);
    if (hasContent) shown.content(name, root ?? base);
    else shown.name(name, root ?? base);
  }
}

/** `/repo`, for the name `web/a.ts` as shown in `/repo/web`. */
function overlap(base: string, name: string): string | undefined {
  const slashed = base.replaceAll('\\', '/');
  for (let end = name.indexOf('/'); end > 0 && end < base.length; end = name.indexOf('/', end + 1)) {
    if (slashed.endsWith(`/${name.slice(0, end)}`)) return base.slice(0, -end);
  }
  return undefined;
}

/** The file names in a `diff --git` header. If a rename cannot be split here, later lines give each name. */
function namesInPair(pair: string): string[] {
  const middle = (pair.length - 1) / 2;
  const [before, after] = [unquoted(pair.slice(0, middle)), unquoted(pair.slice(middle + 1))];
  if (before === after) return [before];
  const name = before.slice(before.indexOf('/') + 1);
  if (name === after.slice(after.indexOf('/') + 1)) return [name];
  const [, from, to] = /^[a-z]\/(\S+) [a-z]\/(\S+)$/.exec(pair) ?? [];
  return from && to ? [from, to] : [];
}

function withoutDate(side: string): string {
  return unquoted(side.split('\t', 1)[0] ?? '');
}

/** Both names of `a -> b`, `a => b` and `src/{a => b}/c`. */
function renamed(text: string): string[] {
  const [open, arrow, close] = [text.indexOf('{'), text.indexOf(' => '), text.lastIndexOf('}')];
  if (open < 0 || arrow < open || close < arrow) return text.split(/ [-=]> |\t/, 2).map(unquoted);
  const sides = [text.slice(open + 1, arrow), text.slice(arrow + 4, close)];
  return sides.map((side) => (text.slice(0, open) + side + text.slice(close + 1)).replace(/^\//, ''));
}

/** Git quotes an unusual name, and writes its bytes in octal. */
export function unquoted(name: string): string {
  if (!name.startsWith('"') || !name.endsWith('"')) return name;
  return name.slice(1, -1).replace(/(?:\\[0-3][0-7]{2})+|\\(.)/g, (bytes, char: string | undefined) => {
    if (char !== undefined) return ESCAPES[char] ?? char;
    const codes = bytes.slice(1).split('\\');
    return Buffer.from(codes.map((code) => parseInt(code, 8))).toString();
  });
}
