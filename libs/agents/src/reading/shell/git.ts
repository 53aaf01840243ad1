import type { OutputLayout } from '../paths/places';
import { HERE, type Word } from './parse-shell';
import { type OutputPassage, searchNamesFiles } from './passage';
import { DIRECTORY_OPTION, operandsAfterPattern } from './programs';
import type { ShellScope } from './shell-scope';

const ONLY_NAMES = /^--(?:stat|numstat|shortstat|name-only|name-status|summary|quiet|no-patch)|^-s$/;
const PATCH = /^(?:-p|-u|--patch|-U\d+)$/;
/** Such as `origin/main...HEAD`. */
const REVISION = /^(?:origin|upstream|refs)\/|[^./]\.{2,3}(?:[^./]|$)/;

export function readGit(args: readonly Word[], scope: ShellScope, passage: OutputPassage): void {
  let subcommand: string | undefined;
  let isElsewhere = false;
  let paths: Word[] | undefined;
  for (let index = 0; index < args.length; index++) {
    const word = args[index] as Word;
    if (paths) {
      scope.file(word);
      paths.push(word);
    } else if (word.text === '--') paths = [];
    else if (subcommand === undefined && word.text === '--git-dir') scope.file(args[++index] ?? HERE);
    else if (subcommand === undefined && DIRECTORY_OPTION.test(word.text)) {
      scope.changeDirectory(args[++index] ?? HERE);
      isElsewhere = scope.base !== scope.places.base;
    } else if (/^(?:-a?m|--message|-c)$/.test(word.text) && subcommand !== 'diff') index++;
    else if (subcommand === undefined && word.text === 'grep')
      return readGrep(args.slice(index + 1), scope, passage);
    else {
      if (!word.text.startsWith('-')) subcommand ??= word.text;
      // `HEAD:notes/today.md` names a file.
      const text = word.text.replace(/^[\w~^@./-]{2,}:(?!\/)/, '');
      if (subcommand === 'add' && text !== 'add' && !text.startsWith('-')) scope.file(word);
      else if (!REVISION.test(text) || text !== word.text || /^[./~$-]/.test(text))
        scope.mention({ ...word, text }, /^(?:commit|tag|merge|stash|notes)$/.test(subcommand ?? ''));
    }
  }

  const has = (option: RegExp): boolean => args.some(({ text }) => option.test(text));
  const layout = layoutOf(subcommand, has);
  scope.prints('text');
  scope.prints(layout);
  if (/^(?:ls-files|ls-tree|status)$/.test(subcommand ?? '') || has(/^--name-/)) {
    const operands =
      subcommand === 'ls-files' ? args.filter(({ text }) => /^(?!-|ls-files$)/.test(text)) : paths;
    // Git's own patterns match at any depth.
    const isLimited = operands?.length && operands.every(({ text }) => !/[*?[:]/.test(text));
    scope.noteListing(isLimited ? operands : [HERE]);
  }
  const isDiff = subcommand === 'diff' || (subcommand === 'show' && !has(/^[^-].*:/));
  const showsContent = (isDiff && !has(ONLY_NAMES)) || (subcommand !== 'add' && has(PATCH));
  // Otherwise the command reveals the whole tree, as status, diff and log do.
  if (!showsContent && !isElsewhere) return;
  const keepsNames = showsContent ? passage === 'start' : passage !== 'hidden';
  const isNamed = keepsNames && !has(/^(?:--relative|--output|--line-prefix|archive$|bundle$)/);
  const files = paths ?? args.filter(({ text }) => /^[^-].*\.[a-z]\w*$/.test(text) && !REVISION.test(text));
  for (const tree of files.length > 0 && showsContent ? files : [HERE]) scope.tree(tree, isNamed);
}

function layoutOf(subcommand: string | undefined, has: (option: RegExp) => boolean): OutputLayout {
  if (subcommand === 'status') return has(/^(?:--porcelain|-z)/) ? 'porcelain' : 'status';
  if (subcommand === 'clean') return 'status';
  if (subcommand === 'ls-files' || subcommand === 'ls-tree')
    return has(/^--full-/) ? 'changed-names' : 'names';
  return has(/^--name-only$/) ? 'changed-names' : 'changes';
}

function readGrep(args: readonly Word[], scope: ShellScope, passage: OutputPassage): void {
  const { files } = operandsAfterPattern('grep', args);
  // An operand may be a revision, and then the whole tree is searched.
  const limited = files.length > 0 && files.every(({ text }) => /^[^*:]*\/[^*]*$/.test(text));
  // With a revision, each line starts with the revision's name instead of the file's.
  const pathsFrom = args.findIndex(({ text }) => text === '--');
  const revisions = files.length - (pathsFrom < 0 ? 0 : args.length - pathsFrom - 1);
  const isNamed = revisions <= 0 && searchNamesFiles('grep', args, passage);
  scope.prints('names');
  for (const tree of limited ? files : [HERE, ...files]) scope.tree(tree, isNamed);
}
