import { stripVTControlCharacters } from 'node:util';
import { NONE } from '../../json';
import type { ReaderContext } from '../reader';
import type { Call, Places } from '../paths/places';
import { GIT_LAYOUTS, GitNames } from './git-names';
import { showListedNames } from './listed-names';
import { hideRedactions } from './redactions';
import { ShownPlaces } from './shown-places';
import { showSpeltPaths } from './spelt-paths';

/** The clients' notices that part of an output was left out. Each is on a line of its own, except the ellipses. */
const CUT =
  /^[.…[( ]{0,8}(?:\d{1,12} (?:char(?:acter)?s|tokens|lines|bytes) (?:truncated|omitted)|(?:command )?output (?:truncated|omitted)|(?:warning: )?truncated output|omitted \d+ of \d+ lines|(?<=\[)truncated)|…\d{1,12} \w{1,10} truncated…|\.\.\. \[\d{1,12} \w{1,10} truncated\] \.\.\./im;
const GRAPH = /^[|\\/ ]{2,256}/gm;
const STARTS_AS_JSON = /^\s{0,8}(?:\{\s{0,8}"|\[\s{0,8}["{])/;
const MAX_JSON_WITHIN_JSON = 3;

/**
 * Adds the places that a call's output shows. Returns whether they cover all that the call listed, which is false if
 * the output was cut or names too many places.
 */
export function touchShown(
  texts: readonly string[],
  call: Call | undefined,
  places: Places,
  context: ReaderContext,
): boolean {
  const shown = new ShownPlaces(places, call);
  let isWhole = true;
  for (const written of texts) {
    const text = decoded(written, 0);
    showOutput(hideRedactions(plain(text)), call, shown, context);
    if (call?.listed && isCut(text)) isWhole = false;
  }
  return shown.end() && isWhole;
}

/** Adds the absolute, `~/`, `../` and `@` paths that a prompt spells. */
export function touchSpelt(prompt: string, places: Places): void {
  if (!/[/\\@]/.test(prompt)) return;
  const shown = new ShownPlaces(places);
  const bases = places.base === undefined ? NONE : [places.base];
  showSpeltPaths(hideRedactions(prompt), { isPrompt: true, bases }, shown);
  shown.end();
}

function showOutput(text: string, call: Call | undefined, shown: ShownPlaces, context: ReaderContext): void {
  const layouts = call?.bases ?? {};
  const base = call?.workdir ?? call?.cwd ?? shown.places.base;
  const bases = layouts.text ?? (base === undefined ? NONE : [base]);
  const git = (directory: string): GitNames => new GitNames(directory, shown, context);

  if (layouts.names) showListedNames(text, layouts.names, shown);
  const isDiff = mayHoldDiff(text);
  for (const form of isDiff || layouts.changes || layouts['changed-names'] ? withoutGraph(text) : [text]) {
    if (isDiff) for (const directory of bases) git(directory).showDiffs(form);
    for (const layout of call?.bases ? GIT_LAYOUTS : NONE) {
      for (const directory of layouts[layout] ?? NONE) git(directory).showList(form, layout);
    }
  }
  const skipsLineStarts = layouts.names !== undefined;
  showSpeltPaths(text, { bases: layouts['changed-names'] ? NONE : bases, skipsLineStarts }, shown);
}

function mayHoldDiff(text: string): boolean {
  const hasHeader = text.includes('--') && (text.includes('--git ') || text.includes('--c'));
  return hasHeader || text.includes('+++ ') || text.includes('Only in ');
}

/** The text with and without the drawing of `git log --graph`, which may hide a line's own leading space. */
function withoutGraph(text: string): string[] {
  const isDrawn = text.startsWith('* ') || text.includes('\n| ') || text.includes('\n* commit ');
  return isDrawn ? [text, text.replace(GRAPH, ''), text.replace(GRAPH, ' ')] : [text];
}

function isCut(text: string): boolean {
  return (
    (text.includes('uncated') || text.includes('mitted') || text.includes('TRUNCATED')) && CUT.test(text)
  );
}

/** Without colours, and with the names of `-print0` on lines of their own. */
function plain(text: string): string {
  const uncoloured = text.includes('\x1b') ? stripVTControlCharacters(text) : text;
  return uncoloured.includes('\0') ? uncoloured.replaceAll('\0', '\n') : uncoloured;
}

/** Many tools answer in JSON, so extract its strings, and its keys that may be paths. */
function decoded(text: string, depth: number): string {
  if (depth >= MAX_JSON_WITHIN_JSON || !STARTS_AS_JSON.test(text)) return text;
  const strings: string[] = [];
  try {
    for (const unread: unknown[] = [JSON.parse(text)]; unread.length > 0;) {
      const value = unread.pop();
      if (typeof value === 'string') strings.push(decoded(value, depth + 1));
      else if (typeof value === 'object' && value !== null) {
        for (const [key, member] of Object.entries(value)) unread.push(member, key.includes('/') && key);
      }
    }
  } catch {
    return text;
  }
  return strings.join('\n');
}
