import type { Places } from './places';

/** How a path starts when it does not depend on, or leaves, the current directory. */
const EXPLICIT = String.raw`(?:\/[\p{L}\d_.@~-]|(?:~[\w.-]{0,32}|\.\.?|\$\{?HOME\}?|\$\{?(?:env:)?USERPROFILE\}?|\$env:HOME|%USERPROFILE%)[\\/]|[a-z]:[\\/]|\\\\\w[\w.$-]{0,255}\\|\\\\\?\\|file:\/\/)`;
const STARTS_EXPLICITLY = new RegExp(String.raw`^(?:\/*${EXPLICIT}|(?:~|\.\.|\$\{?HOME\}?)$)`, 'iu');
const QUOTED_OR_BARE = new RegExp(
  String.raw`['"\x60]((?:${EXPLICIT}|[\w.-]{1,255}\/)[^'"\x60\n]{0,4096})|(?<![^\s=<>])(${EXPLICIT}[^\s'"\x60;|&<>(),]{0,4096})`,
  'giu',
);
/** Code that asks for the home directory, and the string literals that are joined to it. */
const FROM_HOME =
  /(?:\bhome(?:_?dir)?\(\)|expanduser\(['"]~['"]\)|\benv(?:iron)?(?:\.HOME|\[['"]HOME['"]\])|getenv\(['"]HOME['"]\))\)?((?: ?[,+/] ?['"][^'"\n]{1,255}['"]){1,16})/gi;
const PATCH_HEADER = /\*\*\* (?:(?:Add|Update|Delete) File|Move to): *([^\r\n]+)/g;

export function isExplicitPath(text: string): boolean {
  return STARTS_EXPLICITLY.test(text.slice(0, 300));
}

/** For a program or a command line whose language is unknown: its string literals and explicit paths. */
export function touchPathsInCode(code: string, places: Places, base = places.base): void {
  for (const [, joined = ''] of code.matchAll(FROM_HOME))
    places.touch(['~', ...joined.split(/['"]/).filter((_, at) => at % 2 === 1)].join('/'));
  for (const [, quoted, bare] of code.matchAll(QUOTED_OR_BARE)) {
    if (places.full) return;
    places.touch(quoted ?? bare ?? '', base);
    // The literal may be a command line rather than one path with spaces.
    if (quoted?.includes(' ')) {
      for (const word of quoted.split(' ')) if (isExplicitPath(word)) places.touch(word, base);
    }
  }
}

/** For a command or a script that is too long to take apart. */
export function touchUntraced(code: string, places: Places): void {
  touchPathsInCode(code, places);
  places.searchEverything();
}

export function touchPatchedFiles(patch: string, places: Places, base = places.base): void {
  for (const { 1: path = '', index } of patch.matchAll(PATCH_HEADER)) {
    // A header on an added or removed line is some file's content, not part of this patch.
    if (patch[index - 1] !== '+' && patch[index - 1] !== '-') places.touch(path.trim(), base);
  }
}
