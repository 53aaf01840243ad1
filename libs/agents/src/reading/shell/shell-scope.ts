import { directoryBefore, isUrl, rootedPath } from '../paths/absolute-path';
import { isExplicitPath, touchPathsInCode } from '../paths/paths-in-text';
import { type OutputLayout, MAX_PATH_CHARS, type Places } from '../paths/places';
import type { Word } from './parse-shell';

const MAX_VARIABLE_CHARS = 512;
const LEADING_VARIABLE = /^\$(?:\{(\w+)\}|(\w+))/;
const OPTION_OR_NAME = /^(?:-{0,2}[\w.-]+=@?|-[A-Za-z]+:|-[A-Za-z]+(?=~|\.\.|\$)|-[A-Za-z](?=[\w./])|@)/;
/** In `-xf/a/b` the path may start after any letter. */
const OPTION_CLUSTER = /^-[a-z]{2,8}(?=\/)/;
const COMPUTED_START = /^\$(?:\{[^}]*\}|\w+)/;
const EXPRESSION = /[|^\n<>;"]|\\[^\w.]|^s\/.*\/.*\//;

/** The directory and the variables in force at one point of a script, which give its words their meaning. */
export class ShellScope {
  private previous: string | undefined;
  /** A `cd` went to a directory that was computed. */
  private isLost = false;

  constructor(
    readonly places: Places,
    public base: string | undefined,
    private readonly variables = new Map<string, string>(),
    private readonly listings: { tree: Word; scope: ShellScope }[] = [],
  ) {
    this.previous = base;
  }

  subshell(): ShellScope {
    const scope = new ShellScope(this.places, this.base, this.variables, this.listings);
    scope.isLost = this.isLost;
    return scope;
  }

  /** The names in a listed tree may come back in a variable or a substitution. */
  noteListing(trees: readonly Word[]): void {
    const scope = this.subshell();
    for (const tree of trees) this.listings.push({ tree, scope });
  }

  /** A file whose name is computed may be any that was listed before, so those trees count as searched. */
  readListed(files: readonly Word[]): void {
    if (this.listings.length === 0 || files.every((file) => this.expand(file) !== undefined)) return;
    for (const { tree, scope } of this.listings.splice(0)) scope.file(tree, true);
  }

  assign(name: string, value: Word): void {
    const text = this.expand(value);
    if (text !== undefined && text.length <= MAX_VARIABLE_CHARS) this.variables.set(name, text);
    this.mention(value);
  }

  changeDirectory(target: Word): void {
    const text = target.text === '-' ? this.previous : this.expand(target);
    if (text === undefined) {
      this.file(target);
      this.isLost = true;
      return;
    }
    this.file({ text, expands: target.expands });
    if (rootedPath(text, undefined) !== undefined) this.isLost = false;
    const next = rootedPath(text, this.base);
    this.previous = this.base;
    if (next === undefined || next.length <= MAX_PATH_CHARS) this.base = next;
  }

  /** A word that is known to name a file or a directory. */
  file(word: Word, searched = false): void {
    const path = this.expand(word);
    if (path === undefined) this.computed(word);
    else if (this.isLost && rootedPath(path, undefined) === undefined) this.places.touchAnywhere(path);
    // xargs and find put other names in place of `{}`.
    if (path === undefined || path === '{}' || this.places.full) return;
    const open = word.expands ? firstExpansion(path) : -1;
    // `../*/notes` may be in any sibling directory, but `../notes*` is only in the parent.
    if (open >= 0 && (searched || /[\\/{$]/.test(path.slice(open))))
      this.places.searchFrom(path, open, this.base);
    else if (searched) this.places.search(path, this.base);
    else this.places.touch(path, this.base);
  }

  /** A tree that is searched or walked. `isNamed` says that the output will name each file that it shows. */
  tree(word: Word, isNamed: boolean): void {
    const path = isNamed ? this.expand(word) : undefined;
    if (path === undefined || path === '{}' || this.isLost || this.base === undefined)
      return this.file(word, true);
    const open = word.expands ? firstExpansion(path) : -1;
    this.places.list(open < 0 ? path : directoryBefore(path, open), this.base);
  }

  prints(layout: OutputLayout): void {
    this.places.prints(layout, this.base);
  }

  /** A word that may be anything: it counts if it looks like a path, or contains paths. */
  mention(word: Word, mayBeProse = false): void {
    if (this.places.full || !/[\\/~$]|\.\./.test(word.text)) return;
    const cluster = OPTION_CLUSTER.exec(word.text)?.[0];
    if (cluster) this.mention({ ...word, text: word.text.slice(cluster.length) }, mayBeProse);
    const value = word.text.replace(OPTION_OR_NAME, '');
    const text = this.expand({ text: value, expands: word.expands });
    if (text === undefined) return this.computed({ ...word, text: value });
    const hasSpaces = /\s/.test(text);
    if (isExplicitPath(text) && !text.includes('\n')) {
      // Also a list such as PATH, or a mount such as `~/notes:/data`.
      const isList = /^[/~.$][^:]*:[/~.$]/.test(text);
      for (const part of isList ? text.split(':') : [text]) this.file({ text: part, expands: word.expands });
    } else if (isRelativePath(text) && !(hasSpaces && mayBeProse)) this.file({ text, expands: word.expands });
    if (!hasSpaces && !isUrl(text)) this.laterItems({ text, expands: word.expands });
    if (!mayBeProse && (hasSpaces || /['"]/.test(text))) touchPathsInCode(text, this.places, this.base);
  }

  /** The path's start is unknown, but the rest may still name a private directory. */
  private computed({ text }: Word): void {
    const rest = text.replace(COMPUTED_START, '');
    if (/^[\\/]/.test(rest) && !rest.includes('\n')) this.places.touchAnywhere(rest);
  }

  /** Paths further on in a list, such as `src:../lib` or `type=bind,source=/data`. */
  private laterItems({ text, expands }: Word): void {
    if (/['"{]/.test(text) || EXPRESSION.test(text)) return;
    for (const item of text.split(/,(?:[\w-]{1,32}=)?|:(?=\.\.\/|~\/)/).slice(1)) {
      if (isExplicitPath(item)) this.file({ text: item, expands });
    }
  }

  /** Undefined if the word starts with a variable whose value is unknown. */
  private expand({ text, expands }: Word): string | undefined {
    const variable = expands ? LEADING_VARIABLE.exec(text) : null;
    if (isExplicitPath(text)) return text;
    // Such as `${PWD%/*}`.
    if (!variable) return expands && COMPUTED_START.test(text) ? undefined : text;
    const name = variable[1] ?? variable[2] ?? '';
    const value = name === 'PWD' || name === 'CLAUDE_PROJECT_DIR' ? this.base : this.variables.get(name);
    return value === undefined ? undefined : value + text.slice(variable[0].length);
  }
}

function firstExpansion(path: string): number {
  const home = /^\$(?:\{[\w:]+\}|[\w:]+)/.exec(path)?.[0].length ?? 0;
  const index = path.slice(home).search(/[*?{$]/);
  return index < 0 ? -1 : home + index;
}

function isRelativePath(text: string): boolean {
  if (text.length > MAX_PATH_CHARS || isUrl(text)) return false;
  return /^[^-/\\'(:!][^/\\'(:]*[\\/]/.test(text) && !EXPRESSION.test(text.slice(0, 256));
}
