import type { Word } from './parse-shell';

function names(list: string): ReadonlySet<string> {
  return new Set(list.split(/\s+/));
}

/** Keywords, and programs that go on to run the rest of the line. */
export const PREFIXES = names(`! { if then elif else while until do time command builtin exec env export local
  sudo doas nohup nice timeout stdbuf xargs parallel`);
export const SHELLS = names('sh bash zsh dash ksh fish pwsh powershell cmd eval su');
export const INTERPRETERS =
  /^(?:python[\d.]*|py|node|deno|bun|tsx|ruby|perl|php|rscript|uv|sqlite3|duckdb|psql)$/;
export const CHANGES_DIRECTORY = names('cd chdir pushd set-location push-location sl');
/** Their quoted arguments are sentences more often than paths. */
export const TAKES_PROSE = names('echo printf git gh write-host write-output');
export const PRINTS_FILES = names(
  'cat bat head tail less more nl tac strings xxd od sed awk jq get-content gc type',
);
/** These take even a bare word as a file or a directory. */
export const TAKES_FILES =
  names(`${[...PRINTS_FILES].join(' ')} ls tree du stat file wc diff cmp cp mv rm rmdir mkdir ln
  touch tee tar zip unzip rsync open source dir get-childitem gci copy-item move-item remove-item`);
export const SEARCHES_TREES = names('rg ag ack ugrep rgrep ast-grep');
export const SEARCHES_FILES = names('grep egrep fgrep zgrep findstr select-string sls');
/** Their first operand is an expression. */
export const FILTERS = names('sed awk gawk jq yq');
export const LISTS_TREES = names('find fd fdfind get-childitem gci');

const SEARCH_OPTION_WITH_VALUE =
  /^(?:-[a-zA-Z]{0,6}[ABCm]|--(?:i?glob|type|type-not|include|exclude|exclude-dir|ignore|max-count|max-depth|context|(?:after|before)-context|replace|sort))$/;
const RIPGREP_OPTION_WITH_VALUE =
  /^(?:-[a-zA-Z]{0,3}[gtT]|-[MjdrE]|--(?:colors?|max-columns|max-filesize|threads|encoding|engine|type-add|sortr))$/;

interface Operands {
  files: Word[];
  /** Values of options, which may name files too. */
  options: Word[];
}

/** The arguments of a search or a filter, less its pattern or expression. */
export function operandsAfterPattern(program: string, args: readonly Word[]): Operands {
  const operands: Operands = { files: [], options: [] };
  let patternGiven = false;
  let optionsEnded = false;
  for (let index = 0; index < args.length; index++) {
    const word = args[index] as Word;
    const { text } = word;
    if (optionsEnded || !text.startsWith('-')) operands.files.push(word);
    else if (text === '--') optionsEnded = true;
    else if (program === 'jq') operands.options.push(word);
    else if (/^(?:-[a-zA-Z]{0,4}e|--regexp|--expression|-Pattern)$/.test(text)) {
      patternGiven = true;
      index++;
    } else if (/^(?:--regexp=|--expression=|-e.)/.test(text) || text === '--files') patternGiven = true;
    else if (text === '-f' || text === '--file') {
      patternGiven = true;
      operands.options.push(...args.slice(++index, index + 1));
    } else if (takesValue(program, text)) index++;
    else if (!/^--(?:i?glob|include|exclude)/.test(text)) operands.options.push(word);
  }
  // BSD sed takes an empty suffix after -i.
  if (program === 'sed' && operands.files[0]?.text === '') operands.files.shift();
  if (!patternGiven) operands.files.shift();
  return operands;
}

function takesValue(program: string, option: string): boolean {
  if (FILTERS.has(program)) return option === '-F' || option === '-v';
  if (program === 'ag' && option === '-G') return true;
  // `-tjavascript` carries its own value.
  if (program === 'rg' && /^-[tT]./.test(option)) return false;
  return (
    SEARCH_OPTION_WITH_VALUE.test(option) || (program === 'rg' && RIPGREP_OPTION_WITH_VALUE.test(option))
  );
}

export const DIRECTORY_OPTION = /^(?:-C|--(?:prefix|cwd|directory|chdir|work-tree|git-dir))$/;

/** Splits `-C..` and `--directory=..` into two words each. */
export function detachDirectories(args: readonly Word[]): Word[] {
  return args.flatMap((word) => {
    const [whole = '', option = ''] = /^(-C(?=[^-])|--[a-z-]{1,12}(?==))=?/.exec(word.text) ?? [];
    if (!DIRECTORY_OPTION.test(option)) return word;
    return [
      { text: option, expands: false },
      { ...word, text: word.text.slice(whole.length) },
    ];
  });
}

export function isRecursiveFlag({ text }: Word): boolean {
  return /^(?:-[a-zA-Z]{0,12}[rR][a-zA-Z\d]{0,12}|--(?:dereference-)?recursive|(?:--directories=)?recurse|\/[sS])$/.test(
    text,
  );
}

/** `/usr/bin/grep` and `Grep.exe` are both `grep`. */
export function programName({ text }: Word): string {
  const name = text.slice(Math.max(text.lastIndexOf('/'), text.lastIndexOf('\\')) + 1).toLowerCase();
  return name.endsWith('.exe') ? name.slice(0, -4) : name;
}

export function isKnownProgram(name: string): boolean {
  return (
    [PREFIXES, SHELLS, TAKES_FILES, TAKES_PROSE, SEARCHES_TREES, SEARCHES_FILES, FILTERS, LISTS_TREES].some(
      (group) => group.has(name),
    ) || INTERPRETERS.test(name)
  );
}
