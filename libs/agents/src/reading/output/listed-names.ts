import { isAbsolutePath } from '../../parse-path';
import { MAX_PATH_CHARS } from '../paths/places';
import { unquoted } from './git-names';
import { directoryOf, looksLikeFile, type ShownPlaces } from './shown-places';

/** The numbers that `du`, `wc` and `uniq -c` put before a name. */
const COUNTS = /^(?: {0,16}\d[\d.,]{0,16}[KMGTB]?[ \t]){1,4}/;
/** A line of context has a dash where a match has a colon. */
const CONTEXT = /\.\w{1,10}(?=-\d+-)|^\S{1,512}?\.[a-z]\w{0,9}(?=-[^\s/]{0,256}\s|-[^\w/]*$)/i;
/** Characters that suggest other text, since the same command line may also have printed a file or a message. */
const NO_NAME = /["<]|(?:^| )\/\/|^[#*][ #*!]|^\w+=\/| {3}| [>|;{}=*`]|[;{}=`] /;
/** A comment or an import, if taken for a name, would point into some other directory. */
const LEADS_ELSEWHERE = /^\/\/|\.\.[\\/]/;

/** Reads the output of a search or a listing, in which each line starts with a name. */
export function showListedNames(text: string, bases: readonly string[], shown: ShownPlaces): void {
  let previous = '\n';
  const [nextSlash, nextBackslash, nextColon] = [finder(text, '/'), finder(text, '\\'), finder(text, ':')];
  for (let start = 0, end: number; start < text.length; start = end + 1) {
    // A line with none of these characters can only name a file in the listed directory itself.
    const mark = Math.min(nextSlash(start), nextBackslash(start), nextColon(start));
    if (mark === Infinity) return;
    start = text.lastIndexOf('\n', mark) + 1;
    end = text.indexOf('\n', mark);
    if (end < 0) end = text.length;
    const after = text[start + previous.length];
    if ((after === ':' || after === '-') && text.startsWith(previous, start) && looksLikeFile(previous)) {
      if (after === ':' || text[start + previous.length + 1]! <= '9') continue;
    }
    const line = text.slice(start, Math.min(text[end - 1] === '\r' ? end - 1 : end, start + MAX_PATH_CHARS));
    const counts = line.charCodeAt(0) <= 57 ? (COUNTS.exec(line)?.[0] ?? '') : '';
    // `2024 taxes/a.pdf` may be a name as it stands.
    if (counts && /^\d+ [^./~]/.test(line)) showName(line, bases, shown);
    const binary = line.startsWith('Binary file ') && line.endsWith(' matches');
    previous = showName(binary ? line.slice(12, -8) : line.slice(counts.length), bases, shown);
  }
}

/** Finds a character's next position, caching it so that repeated calls do not search again. */
function finder(text: string, char: string): (from: number) => number {
  let at = -1;
  return (from) => {
    if (at < from) at = text.indexOf(char, from);
    return at < 0 ? (at = Infinity) : at;
  };
}

function showName(line: string, bases: readonly string[], shown: ShownPlaces): string {
  if (line === '' || line.charCodeAt(0) <= 32) return '\n';
  const colon = line.indexOf(':', line[1] === ':' && isAbsolutePath(line) ? 2 : 0);
  let name = colon < 0 ? line : line.slice(0, colon);
  const context = name.includes('-') && !isWholeName(name) ? CONTEXT.exec(name) : null;
  if (context) name = name.slice(0, context.index + context[0].length);
  if (name.startsWith('"')) name = unquoted(name);
  const isHeading = colon === line.length - 1 && !context;
  const hasContent = context !== null || colon >= 0;
  // A directory may have a colon in its own name.
  const longer = colon < 0 || looksLikeFile(name) ? undefined : /^[^\s:]+:[^\s:/]+\/[^\s:]+/.exec(line)?.[0];
  if (longer !== undefined && !/^\d+:/.test(line)) for (const base of bases) shown.name(longer, base);

  if (!/[\\/]/.test(name) && !(hasContent && looksLikeFile(name))) return '\n';
  if (isAbsolutePath(name) && !shown.isPlausible(name)) return '\n';
  const odd = name.search(NO_NAME);
  if (odd >= 0) {
    // A real file may have such a name, so the directory before the odd character still counts.
    const directory = directoryOf(name.slice(0, odd));
    if (directory !== '.' && directory !== '/') for (const base of bases) shown.directory(directory, base);
    if (!(isHeading || looksLikeFile(name)) || LEADS_ELSEWHERE.test(name.slice(odd))) return '\n';
  }
  for (const base of bases) {
    if (isHeading) shown.directory(name, base);
    else if (hasContent) shown.content(name, base);
    else shown.name(name, base);
  }
  return name;
}

/** Such as `logs.d-1-a/today.txt`. */
function isWholeName(name: string): boolean {
  return looksLikeFile(name) && !/\s/.test(name);
}
