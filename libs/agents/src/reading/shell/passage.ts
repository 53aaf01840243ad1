import type { Command, Script, Word } from './parse-shell';
import { programName } from './programs';

/**
 * How much of a command's output reaches the transcript as it was printed.
 * - `start`: all of it, or its first lines.
 * - `lines`: some of its lines, each whole.
 * - `hidden`: it is changed, or goes elsewhere.
 */
export type OutputPassage = 'start' | 'lines' | 'hidden';

const ENDS_A_GROUP = /^(?:\}|done|fi|esac|exec)$/;
const GREP = /^(?:[ef]?grep|rg)$/;
const NAMES_EACH_FILE = /^(?:-[a-zA-Z]*[lLH]|--files(?:$|-with)|--with-filename|--vimgrep)/;
const OMITS_NAMES = {
  rg: /^(?:-[a-zA-Z]*I[a-zA-Z]*$|--(?:no-filename|json|null-data|path-separator|field-))/,
  grep: /^(?:-[a-zA-Z]*[hz][a-zA-Z]*$|--(?:no-?filename|null-data|full-name|json|format))/,
};

const has = (args: readonly Word[], option: RegExp): boolean => args.some(({ text }) => option.test(text));

function narrower(one: OutputPassage, other: OutputPassage): OutputPassage {
  return one === 'hidden' || other === 'start' ? one : other;
}

/** The passage of each step of a script, given that of the script's own output, `outer`. */
export function passagesOf(script: Script, outer: OutputPassage): OutputPassage[] {
  const passages = new Array<OutputPassage>(script.length);
  // A function's output goes wherever it is called.
  let around = script.some((step) => Array.isArray(step) && step.length === 0) ? 'hidden' : outer;
  let intoNext: OutputPassage = 'hidden';
  let next: Command | undefined;
  for (let at = script.length - 1; at >= 0; at--) {
    const step = script[at]!;
    if (Array.isArray(step)) {
      passages[at] = next?.piped ? intoNext : next?.words.length === 0 ? 'hidden' : around;
      continue;
    }
    let passage: OutputPassage = step.pipes ? (next?.piped ? intoNext : 'hidden') : around;
    if (step.isDiverted) passage = 'hidden';
    if (ENDS_A_GROUP.test(step.words[0]?.text ?? '')) around = narrower(around, passage);
    passages[at] = passage;
    intoNext = step.piped ? narrower(passage, throughFilter(step.words)) : 'hidden';
    next = step;
  }
  return passages;
}

function throughFilter([first, ...args]: readonly Word[]): OutputPassage {
  const program = first ? programName(first) : '';
  if (program === 'xargs') {
    const start = args.findIndex(({ text }) => !/^(?:-|\d+$|\{\}$)/.test(text));
    return start >= 0 && namesItsOperands(args.slice(start)) ? 'lines' : 'hidden';
  }
  if (program === 'head' || (/^(?:cat|less|more)$/.test(program) && args.length === 0)) return 'start';
  if (program === 'sed') {
    const from = /^-n (\d+),\d+p$/.exec(args.map(({ text }) => text).join(' '))?.[1];
    return from === undefined ? 'hidden' : from === '1' ? 'start' : 'lines';
  }
  if (GREP.test(program))
    return has(args, /^(?:-[a-zA-Z]*[onbrH]|--(?:only|line-n|byte|replace|json))/) ? 'hidden' : 'lines';
  if (program === 'tail') return has(args, /^(?:-c|--bytes)/) ? 'hidden' : 'lines';
  if (program === 'sort') return has(args, /^(?:-[a-zA-Z]*o|--output)/) ? 'hidden' : 'lines';
  if (program === 'uniq') return has(args, /^[^-]/) ? 'hidden' : 'lines';
  return program === 'wc' ? 'lines' : 'hidden';
}

/** Whether a command prints each file's name beside its output, even if it is given just one file. */
export function namesItsOperands([first, ...args]: readonly Word[]): boolean {
  const program = first ? programName(first) : '';
  if (GREP.test(program)) return has(args, NAMES_EACH_FILE) && searchNamesFiles(program, args, 'lines');
  return program === 'wc' || program === 'du' || (program === 'ls' && !has(args, /^-[a-zA-Z]*[lR]/));
}

/** Whether each match of a search through a tree reaches the transcript with its file's name. */
export function searchNamesFiles(program: string, args: readonly Word[], passage: OutputPassage): boolean {
  if (passage === 'hidden' || !/^(?:[efrz]?grep|rg|ag|ack|ugrep)$/.test(program)) return false;
  if (has(args, program === 'rg' ? OMITS_NAMES.rg : OMITS_NAMES.grep)) return false;
  return passage === 'start' || !has(args, /^(?:--(?:heading|pretty|group)|-[a-zA-Z]*p[a-zA-Z]*$)/);
}

/** Whether the names that a walk prints reach the transcript with their directories. */
export function walkNamesFiles(program: string, args: readonly Word[], passage: OutputPassage): boolean {
  if (passage === 'hidden') return false;
  // Only a heading says which directory the names beneath it are in.
  if (program === 'ls') return passage === 'start' && !has(args, /^(?:-r\w{3}|-[a-zA-Z]*[Qb]|--quot)/i);
  if (program === 'find') return !has(args, /^-(?:f?printf|fprint0?|f?ls|execdir|okdir)$/);
  if (program.startsWith('fd'))
    return !has(args, /^(?:-[a-zA-Z]*[lC]$|--(?:format|list|base-dir|search-path|path-sep))/);
  return program === 'du' && !has(args, /^--time/);
}
