import { isWindowsPath } from '../paths/absolute-path';
import { looksLikeFile, type ShownPlaces } from './shown-places';

const MAX_NAME_CHARS = 255;
const MAX_SPACED_NAMES = 8;
const PLAIN = /(?:[^\s'"`<>|:;,()[\]{}*?$\\\u2018-\u201f\u3001\u3002\uff08-\uff1f]|\\ ){0,4096}/y;
/** The rest of a name such as `Dropbox (Personal)` or `Ada's notes`, if a further name follows it. */
const REST_OF_NAME = /(?:[ '(,[](?!&&|-\w)[^\s/\\:"'`<>|(,[]{0,64}){1,6}(?<![ '(,[~.])(?=\/[^\s/])/y;
const REST_OF_LAST_NAME = /(?: [^\s/\\:"'`<>|]{1,64}){1,3}(?=[:"'`\r\n]|$)/y;
const CAPITALISED_WORDS = /(?: \p{Lu}[\p{L}\d]{1,64}){1,3}/uy;
const ORNAMENT = /(?:^|\n)[ \t=#>*+[-]{0,12}$/;
const LABEL = /(?:^|[\s\]])\[[^[\]\n]{1,62}\]$/;
const DRIVE = /(?:^|[^\w%]|\\n)[A-Za-z]:$/;
const SHARE = /(?<![\w\\:])\\{2,4}([\w.$-]{2,255})((?:\\{1,2}[^\s\\'"`<>|:*?]{1,255}){1,64})/g;
const MENTION = /(?<![^\s([])@(?:"([^"\n]{1,4096})"|([^\s'"`<>|:;,()[\]#]{1,4096}))/g;

const IS_NAME_CHAR = Array.from({ length: 128 }, (_, code) => /[\w.~$@%+*-]/.test(String.fromCharCode(code)));

export interface PathHints {
  /** A person wrote the text, so `../` and `@` start from the cwd. In an output, most are a file's own imports. */
  isPrompt?: boolean;
  /** What relative paths start from. */
  bases: readonly string[];
  /** Another pass reads the name that starts each line. */
  skipsLineStarts?: boolean;
}

/** Finds the paths in free text. It jumps from slash to slash, so the usual line costs next to nothing. */
export function showSpeltPaths(text: string, spelling: PathHints, shown: ShownPlaces): void {
  const finder = new PathFinder(spelling, shown);
  const onWindows = isWindowsPath(shown.places.cwd ?? '');
  if (text.includes('\\')) {
    if (onWindows || text.includes('\\\\wsl')) {
      for (const [, host, rest] of text.matchAll(SHARE)) shown.name(`\\\\${host}${rest}`);
    }
    if (!onWindows) finder.findDrives(text);
    finder.find(onWindows ? text.replace(/\\+\/?/g, '/') : text.replaceAll('\\/', '/'));
  } else finder.find(text);

  if (!spelling.isPrompt || !text.includes('@')) return;
  for (const [, quoted, bare = ''] of text.matchAll(MENTION)) {
    const path = quoted ?? bare.replace(/[.!?]{1,8}$/, '');
    if (/[./\\]/.test(path)) shown.content(path, spelling.bases[0]);
  }
}

class PathFinder {
  constructor(
    private readonly spelling: PathHints,
    private readonly shown: ShownPlaces,
  ) {}

  find(text: string): void {
    for (let slash = text.indexOf('/'); slash >= 0;) {
      let start = slash;
      while (start > 0 && slash - start < MAX_NAME_CHARS && isNameChar(text.charCodeAt(start - 1))) start--;
      slash = text.indexOf('/', Math.max(slash + 1, this.readAt(text, start, slash)));
    }
  }

  /** Elsewhere than on Windows, `A:\n` is nearly always an escape in some string. */
  findDrives(text: string): void {
    for (let colon = text.indexOf(':\\'); colon > 0; colon = text.indexOf(':\\', colon + 2)) {
      if (!DRIVE.test(text.slice(Math.max(0, colon - 3), colon + 1))) continue;
      const rest = text.slice(colon - 1, colon + 512);
      if (/^.:\\+[^\\nrt\W][\w .-]/.test(rest)) this.readAt(rest.replace(/\\+/g, '/'), 2, 2);
    }
  }

  /** `start` is where the name before the slash begins. Returns the position to continue from. */
  private readAt(text: string, start: number, slash: number): number {
    if (start === slash) {
      if (text[slash - 1] !== ':') return this.readAbsolute(text, slash);
      if (text.startsWith('file:///', slash - 5) && slash >= 5) return this.readUrl(text, slash - 5);
      if (text[slash + 1] === '/') return endOfPlain(text, slash);
      const isDrive = DRIVE.test(text.slice(Math.max(0, slash - 4), slash));
      return isDrive ? this.readRooted(text, slash - 2, slash) : this.readAbsolute(text, slash);
    }
    // Skip what may precede a path: a diff's sign, a mention's `@`, an escape, or non-ASCII text with no spaces.
    let first = start;
    if (text[start - 1] === '\\' && 'nt'.includes(text.charAt(start))) first++;
    while (first < slash && ('+-@*'.includes(text.charAt(first)) || text.charCodeAt(first) > 127)) first++;
    const head = text.slice(first, slash);
    const { isPrompt } = this.spelling;
    // Docs and help texts often mention `~/.config` and the like, without showing anything from there.
    const isSetting = text[slash + 1] === '.' && !isPrompt && !startsLine(text, start);
    if (head === '~' && isSetting && text[endOfPlain(text, slash)] !== ':') return endOfPlain(text, slash);
    if (head === '~' || (isPrompt && head === '$HOME')) return this.readRooted(text, first, slash);
    if (head === '..') return this.readParent(text, first, slash);
    if (head === '' && this.isRoot(text, slash)) return this.readRooted(text, slash, slash);
    const end = endOfPlain(text, slash);
    if (!isPrompt && startsLine(text, start) && endsName(text, end)) {
      if (head !== '' || text.charCodeAt(start) > 127) this.readRelativeFile(text, start, end);
    }
    return end;
  }

  private readAbsolute(text: string, slash: number): number {
    if (!isNameChar(text.charCodeAt(slash + 1)) || text[slash - 1] === '/') return slash;
    if (')]}'.includes(text[slash - 1] ?? ' ') && !this.startsAfterBracket(text, slash)) return slash;
    if (this.isRoot(text, slash)) return this.readRooted(text, slash, slash);
    const end = endOfPlain(text, slash);
    const standsOut =
      this.spelling.isPrompt || text[end] === ':' || (startsLine(text, slash) && endsName(text, end));
    if (!standsOut) return end;
    const path = text.slice(slash, end).replace(/[.!]$/, '');
    const isFile = looksLikeFile(path) && path.includes('/', 1);
    return isFile ? this.readRooted(text, slash, slash) : end;
  }

  /** Whether a path starts after a bracket. Most only continue there, as in `${base}/data` and `app/[id]/home`. */
  private startsAfterBracket(text: string, slash: number): boolean {
    const { cwd = '', home } = this.shown.places;
    const isNear = (path: string): boolean => text.startsWith(`${path.split('/', 3).join('/')}/`, slash);
    return (
      isNear(home) ||
      (cwd.length > 1 && isNear(cwd)) ||
      LABEL.test(text.slice(Math.max(0, slash - 66), slash))
    );
  }

  private isRoot(text: string, slash: number): boolean {
    let end = slash + 1;
    while (end - slash < MAX_NAME_CHARS && isNameChar(text.charCodeAt(end))) end++;
    if (text[end] !== '/') return false;
    const name = text.slice(slash + 1, end);
    if (this.shown.isRoot(name)) return true;
    // Codex calls its agents `/root/NAME`.
    return name === 'root' && text.slice(end, endOfPlain(text, end)).includes('.');
  }

  private readUrl(text: string, start: number): number {
    const end = endOfPlain(text, text[start + 9] === ':' ? start + 10 : start + 5);
    this.shown.name(text.slice(start, end));
    return end;
  }

  private readRooted(text: string, start: number, slash: number): number {
    const end = endOfPlain(text, slash);
    return this.isListed(text, start, end) ? end : this.readPath(text, start, slash, undefined);
  }

  /** Whether the listing pass reads this path. A line that goes on after its path may be another command's. */
  private isListed(text: string, start: number, end: number): boolean {
    if (!this.spelling.skipsLineStarts || !startsLine(text, start)) return false;
    if (endsName(text, end)) return true;
    return !looksLikeFile(text.slice(start, end)) && endOfMatch(REST_OF_NAME, text, end) > end;
  }

  private readParent(text: string, start: number, slash: number): number {
    const { isPrompt, bases } = this.spelling;
    let end = endOfPlain(text, slash);
    const isShown = startsLine(text, start)
      ? !this.isListed(text, start, end)
      : ORNAMENT.test(text.slice(Math.max(0, start - 14), start)) ||
        (text[start - 1] === ' ' && text[end] === ':');
    if (isPrompt || isShown) for (const base of bases) end = this.readPath(text, start, slash, base);
    return end;
  }

  private readRelativeFile(text: string, start: number, end: number): void {
    const path = text.slice(start, end);
    if (this.spelling.skipsLineStarts || !looksLikeFile(path) || /^[+*@$-]/.test(path)) return;
    for (const base of this.spelling.bases) this.show(path, base, text[end] === ':');
  }

  /** The end of a path with spaces is ambiguous, so every likely end counts. */
  private readPath(text: string, start: number, slash: number, base: string | undefined): number {
    const { cwd = '', home } = this.shown.places;
    const known = text.startsWith(cwd, start) ? cwd : text.startsWith(home, start) ? home : '';
    const plainEnd = endOfPlain(text, Math.max(slash, start + known.length));
    let end = plainEnd;
    for (let names = 0; names < MAX_SPACED_NAMES; names++) {
      const path = this.showUpTo(text, start, end, base);
      if (path === cwd || looksLikeFile(path)) break;
      const further = endOfMatch(REST_OF_NAME, text, end);
      if (further > end) {
        end = endOfPlain(text, further);
        continue;
      }
      const standsAlone = startsLine(text, start) || `"'\``.includes(text[start - 1] ?? ' ');
      const last = endOfMatch(standsAlone ? REST_OF_LAST_NAME : CAPITALISED_WORDS, text, end);
      if (last > end) this.showUpTo(text, start, last, base);
      break;
    }
    return plainEnd;
  }

  private showUpTo(text: string, start: number, end: number, base: string | undefined): string {
    let path = text.slice(start, end);
    if (path.includes('\\ ')) path = path.replaceAll('\\ ', ' ');
    // A pattern names only the directory before its wildcard.
    if (/^(?:[*?{$][\w/.*{]|<\w)/.test(text.slice(end, end + 2)))
      path = path.slice(0, path.lastIndexOf('/') + 1);
    else if (/[^./][.!]{1,3}$/.test(path.slice(-4))) path = path.replace(/[.!]{1,3}$/, '');
    if (path[1] === ':') path = path.replaceAll('/', '\\');
    // Skip a path that is only the cwd, cut short at a space.
    if (this.shown.places.cwd?.startsWith(`${path} `)) return path;
    this.show(path, base, this.spelling.isPrompt === true || text[end] === ':');
    return path;
  }

  private show(path: string, base: string | undefined, isItself: boolean): void {
    if (isItself) this.shown.content(path, base);
    else this.shown.name(path, base);
  }
}

function isNameChar(code: number): boolean {
  return code > 127 || IS_NAME_CHAR[code] === true;
}

function endsName(text: string, at: number): boolean {
  return at === text.length || text[at] === ':' || text[at] === '\n' || text[at] === '\r';
}

function startsLine(text: string, at: number): boolean {
  return at === 0 || text[at - 1] === '\n';
}

function endOfPlain(text: string, from: number): number {
  return endOfMatch(PLAIN, text, from);
}

function endOfMatch(sticky: RegExp, text: string, from: number): number {
  sticky.lastIndex = from;
  return sticky.test(text) ? sticky.lastIndex : from;
}
