import { isWindowsPath } from '../paths/absolute-path';
import { touchPatchedFiles, touchPathsInCode, touchUntraced } from '../paths/paths-in-text';
import { MAX_TRACED_CHARS, type Places } from '../paths/places';
import { readGit } from './git';
import { type Command, commandOf, HERE, parseShell, type Script, type Word } from './parse-shell';
import {
  namesItsOperands,
  type OutputPassage,
  passagesOf,
  searchNamesFiles,
  walkNamesFiles,
} from './passage';
import * as programs from './programs';
import { ShellScope } from './shell-scope';
import { startsAtCwd, walksTrees } from './walks';

/** Each level parses its text again, so this bounds the time as well as the stack. */
const MAX_SHELLS_WITHIN_SHELLS = 6;
const RUNS_ELSEWHERE = /^(?:git|popd|(?:ba|z)?sh)$/;
const SPANS_DIRECTORIES = /^(?:\$\{\w+\}|(?!\$\{))[^*?{]*[*?{].*[\\/]/;
/** Codex wraps each command in one. */
const SYSTEM_SHELL = /^(?:\/usr)?\/bin\/(?:ba|z)?sh$/;
const ASSIGNMENT = /^([A-Za-z_]\w*)=/;

/** What a command hands down a pipe. */
interface Upstream {
  /** The trees whose file names it lists. */
  listed?: readonly Word[];
  input?: readonly string[];
}

/** Adds the places that a command line, or an argument vector, names. Returns the directory in which it ends. */
export function touchShellPaths(command: string | readonly string[], places: Places): string | undefined {
  const scope = new ShellScope(places, places.base);
  if (typeof command === 'string') readSource(command, scope, 0, 'start');
  else if (command.length > MAX_TRACED_CHARS) touchUntraced(command.join(' '), places);
  else readCommand(commandOf(command.map((text) => ({ text, expands: false }))), scope, {}, 0, 'start');
  return scope.base;
}

function readSource(source: string, scope: ShellScope, depth: number, passage: OutputPassage): void {
  if (source.length > MAX_TRACED_CHARS) touchUntraced(source, scope.places);
  else if (depth > MAX_SHELLS_WITHIN_SHELLS) touchPathsInCode(source, scope.places, scope.base);
  else readScript(parseShell(source, isWindowsPath(scope.places.cwd ?? '')), scope, depth, passage);
}

function readScript(script: Script, scope: ShellScope, depth: number, outer: OutputPassage): void {
  let upstream: Upstream = {};
  const passages = passagesOf(script, outer);
  for (const [at, step] of script.entries()) {
    const passage = passages[at]!;
    if (scope.places.full) return;
    if (Array.isArray(step)) readScript(step, scope.subshell(), depth, passage);
    else {
      const received = step.piped ? upstream : {};
      const listed = readCommand(step, scope, received, depth, passage);
      if (listed) scope.noteListing(listed);
      upstream = { listed: listed ?? received.listed, input: step.input };
    }
  }
}

/** Returns the trees that the command lists, if it lists any. */
function readCommand(
  command: Command,
  outer: ShellScope,
  upstream: Upstream,
  depth: number,
  passage: OutputPassage,
): Word[] | undefined {
  for (const target of command.redirects) if (target.text !== '/dev/null') outer.file(target);
  const start = skipPrefixes(command.words, outer);
  const scope = scopeAfter(command.words.slice(0, start), outer);
  const first = command.words[start];
  if (!first) return undefined;
  if (!SYSTEM_SHELL.test(first.text)) scope.mention(first);
  const program = programs.programName(first);
  const args = command.words.slice(start + 1);
  const input = [...command.input, ...(upstream.input ?? [])];
  const takesNames =
    command.words.slice(0, start).some(({ text }) => text === 'xargs' || text === 'parallel') ||
    (command.piped && /^(?:select-string|sls|get-content)$/.test(program));
  if (takesNames && readsContents(program)) {
    // The list is consumed below, so that a long pipeline does not go through it at every step.
    const isNamed =
      upstream.listed !== undefined && passage !== 'hidden' && namesItsOperands([first, ...args]);
    for (const tree of upstream.listed ?? [HERE]) scope.tree(tree, isNamed);
    upstream.listed = undefined;
  }
  if (programs.PRINTS_FILES.has(program) || isSearch(program)) scope.readListed(args);

  if (!programs.CHANGES_DIRECTORY.has(program) && !RUNS_ELSEWHERE.test(program)) scope.prints('text');
  if (programs.CHANGES_DIRECTORY.has(program)) {
    scope.changeDirectory(
      args.find(({ text }) => !/^(?:-.|\/d$)/.test(text)) ?? { text: '~', expands: false },
    );
  } else if (program === 'popd') scope.changeDirectory({ text: '-', expands: false });
  else if (programs.SHELLS.has(program))
    readShell(program, args, input, scope.subshell(), depth + 1, passage);
  else if (program === 'apply_patch' || program === 'applypatch') {
    for (const patch of [...args.map(({ text }) => text), ...input])
      touchPatchedFiles(patch, scope.places, scope.base);
  } else if (program === 'git') readGit(programs.detachDirectories(args), scope.subshell(), passage);
  else if (programs.LISTS_TREES.has(program)) return readListing(program, args, scope, depth, passage);
  else if (isSearch(program) || programs.FILTERS.has(program)) {
    return readSearch(program, args, scope, command.piped || command.input.length > 0, passage);
  } else {
    readArguments(program, args, scope.subshell(), passage);
    if (takesNames || programs.INTERPRETERS.test(program)) {
      for (const code of input) touchPathsInCode(code, scope.places, scope.base);
    }
  }
  return undefined;
}

/** Skips assignments, keywords and wrappers such as `sudo -u ada`, and returns the index of the program. */
function skipPrefixes(words: readonly Word[], scope: ShellScope): number {
  let afterOption = false;
  let wrapped = false;
  for (const [index, word] of words.entries()) {
    const variable = ASSIGNMENT.exec(word.text)?.[1];
    const name = programs.programName(word);
    const isOption = wrapped && /^[-\d{]/.test(word.text);
    if (variable) scope.assign(variable, { ...word, text: word.text.slice(variable.length + 1) });
    else if (programs.PREFIXES.has(name)) wrapped = true;
    else if (isOption || (afterOption && !programs.isKnownProgram(name))) scope.mention(word);
    else return index;
    afterOption = isOption && word.text.startsWith('-');
  }
  return words.length;
}

/** `env -C DIR` runs its program elsewhere. */
function scopeAfter(prefixes: readonly Word[], outer: ShellScope): ShellScope {
  const words = programs.detachDirectories(prefixes);
  const directory = words.find((_, at) => programs.DIRECTORY_OPTION.test(words[at - 1]?.text ?? ''));
  if (!directory) return outer;
  const scope = outer.subshell();
  scope.changeDirectory(directory);
  return scope;
}

function readArguments(
  program: string,
  given: readonly Word[],
  scope: ShellScope,
  passage: OutputPassage,
): void {
  // For `ls` and `tree`, -C sets the layout, not a directory.
  const args = startsAtCwd(program) ? given : programs.detachDirectories(given);
  const takesFiles = programs.TAKES_FILES.has(program);
  const walks = walksTrees(program, args);
  const isNamed = walks && walkNamesFiles(program, args, passage);
  if (walks) scope.prints('names');
  let walksCwd = walks && startsAtCwd(program);
  for (const [index, word] of args.entries()) {
    const isDirectory = programs.DIRECTORY_OPTION.test(args[index - 1]?.text ?? '');
    // In `tree -I dist`, `dist` is the option's value, not an operand.
    if (walks && /^(?:-I|--exclude|--ignore)$/.test(args[index - 1]?.text ?? '')) continue;
    const isOperand = !/^(?:-|\+?\d*$|\{\}$|[;+]$|\/[a-z]$)/.test(word.text);
    if (isDirectory && program === 'tar') scope.changeDirectory(word);
    else if (walks && isOperand) scope.tree(word, isNamed);
    else if ((takesFiles || isDirectory) && isOperand) scope.file(word);
    else scope.mention(word, programs.TAKES_PROSE.has(program));
    if (isOperand) walksCwd = false;
    if (isDirectory && /^(?:make|npm|pnpm|yarn|uv|poetry|go)$/.test(program)) scope.changeDirectory(word);
  }
  if (walksCwd) scope.tree(HERE, isNamed);
}

function readShell(
  program: string,
  args: Word[],
  input: string[],
  scope: ShellScope,
  depth: number,
  passage: OutputPassage,
): void {
  const flag = args.findIndex(({ text }) => /^(?:-[a-z]{0,4}c|-command|\/[ck])$/i.test(text));
  const start = flag < 0 && program !== 'eval' ? args.length : flag + 1;
  // Only POSIX shells stop at one word; the others join what follows.
  const end = /^(?:eval|cmd|pwsh|powershell)$/.test(program) ? args.length : start + 1;
  const source = args.slice(start, end).map(({ text }) => text);
  readArguments(program, [...args.slice(0, flag < 0 ? start : flag), ...args.slice(end)], scope, passage);
  if (flag < 0) scope.prints('text');
  for (const script of [source.join(' '), ...input]) readSource(script, scope, depth, passage);
}

function readListing(
  program: string,
  args: Word[],
  scope: ShellScope,
  depth: number,
  passage: OutputPassage,
): Word[] {
  const action = args.findIndex(({ text }) => /^(?:-exec(?:dir)?|-ok|-[xX]|--exec(?:-batch)?)$/.test(text));
  const own = action < 0 ? args : args.slice(0, action);
  const named = program === 'find' ? startingPoints(own) : own.filter(({ text }) => !text.startsWith('-'));
  // fd takes a pattern first.
  if (program.startsWith('fd')) named.shift();
  const trees = named.length > 0 ? named : [HERE];
  const run = action < 0 ? [] : args.slice(action + 1);
  const searches = run.some((word) => readsContents(programs.programName(word))) || walksTrees(program, own);
  const end = run.findIndex(({ text }) => /^[;+]$/.test(text));
  const runsOne = end < 0 || end === run.length - 1;
  const isNamed =
    walkNamesFiles(program, args, passage) && (action < 0 || (runsOne && namesItsOperands(run)));
  scope.prints('names');
  for (const tree of trees) {
    if (searches) scope.tree(tree, isNamed);
    else scope.file(tree);
  }
  if (depth < MAX_SHELLS_WITHIN_SHELLS) {
    const words = run.filter(({ text }) => !/^(?:\{\}|[;+])$/.test(text));
    readCommand(commandOf(words, true), scope.subshell(), {}, depth + 1, 'hidden');
  } else for (const word of run) scope.mention(word);
  return trees;
}

function startingPoints(args: readonly Word[]): Word[] {
  const words = args.filter(({ text }) => !/^-[HLPE]$/.test(text));
  const end = words.findIndex(({ text }) => /^[-(!]/.test(text));
  return end < 0 ? words : words.slice(0, end);
}

function readSearch(
  program: string,
  args: Word[],
  scope: ShellScope,
  hasInput: boolean,
  passage: OutputPassage,
): Word[] | undefined {
  const { files, options } = programs.operandsAfterPattern(program, args);
  for (const option of options) scope.mention(option);
  const alwaysRecursive = programs.SEARCHES_TREES.has(program);
  const recursive = alwaysRecursive || (isSearch(program) && args.some(programs.isRecursiveFlag));
  // With no path, ripgrep and its kin read their standard input if they have one. `grep -r` does not.
  if (recursive && files.length === 0 && !(alwaysRecursive && hasInput)) files.push(HERE);
  const isNamed = isSearch(program) && files.length > 0 && searchNamesFiles(program, args, passage);
  if (isSearch(program) && (recursive ? files.length > 0 : files.some(({ expands }) => expands)))
    scope.prints('names');
  for (const file of files) {
    // A search of one file does not print its name, and a pattern that spans directories may match just one.
    const spans = file.expands && SPANS_DIRECTORIES.test(file.text);
    if (spans) scope.tree(file, isNamed && namesItsOperands([{ text: program, expands: false }, ...args]));
    else if (recursive) scope.tree(file, isNamed);
    else scope.file(file);
  }
  return recursive && files.length > 0 ? files : undefined;
}

function isSearch(program: string): boolean {
  return programs.SEARCHES_TREES.has(program) || programs.SEARCHES_FILES.has(program);
}

function readsContents(program: string): boolean {
  return isSearch(program) || programs.PRINTS_FILES.has(program) || programs.SHELLS.has(program);
}
