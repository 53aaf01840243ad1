import type { Word } from './parse-shell';
import { isRecursiveFlag } from './programs';

const ONE_LEVEL = /(?:^| )(?:-maxdepth|--max-depth|--maxdepth|-d|-L|-depth)[ =]?[01](?: |$)/i;
const has = (args: readonly Word[], option: RegExp): boolean => args.some(({ text }) => option.test(text));
const always = (): boolean => true;
const withFlag = (args: readonly Word[]): boolean => args.some(isRecursiveFlag);
const copies = (args: readonly Word[]): boolean => withFlag(args) || has(args, /^(?:-[a-zA-Z]*a|--archive)/);
const withRecurse = (args: readonly Word[]): boolean => has(args, /^(?:-r(?:ec\w*)?|-depth|\/s)$/i);
const listsTree = (args: readonly Word[]): boolean => has(args, /^(?:-[a-zA-Z\d]*[RT]|--recurs|--tree)/);

type Walks = (args: readonly Word[]) => boolean;

/** Programs that can walk the trees of their operands, or the cwd if they have none. */
const LISTERS = new Map<string, Walks>([
  ...['tree', 'find', 'fd', 'fdfind', 'ncdu', 'dust', 'cloc', 'tokei'].map((name) => [name, always] as const),
  ...['eza', 'exa', 'lsd'].map((name) => [name, listsTree] as const),
  ...['get-childitem', 'gci', 'dir'].map((name) => [name, withRecurse] as const),
  ['ls', (args) => has(args, /^(?:-[a-zA-Z\d]*R|--recursive|-recurse)/)],
  ['du', (args) => !has(args, /^(?:-[a-zA-Z]*s|--summarize)/)],
]);

/** Programs that walk only the trees of their operands. */
const COPIERS = new Map<string, Walks>([
  ...['diff', 'zip', 'scp'].map((name) => [name, withFlag] as const),
  ...['cp', 'rsync'].map((name) => [name, copies] as const),
  ...['7z', 'robocopy', 'xcopy', 'compress-archive'].map((name) => [name, always] as const),
  ['copy-item', withRecurse],
  ['tar', (args) => has(args.slice(0, 1), /^[a-zA-Z]*[cru]/) || has(args, /^(?:-[a-zA-Z]*[cru]|--create)/)],
]);

/** Whether the command shows or copies what lies more than one level beneath a directory. */
export function walksTrees(program: string, args: readonly Word[]): boolean {
  if (COPIERS.get(program)?.(args)) return true;
  if (!LISTERS.get(program)?.(args)) return false;
  return /^(?:ls|dir)$/.test(program) || !ONE_LEVEL.test(args.map(({ text }) => text).join(' '));
}

export function startsAtCwd(program: string): boolean {
  return LISTERS.has(program);
}
