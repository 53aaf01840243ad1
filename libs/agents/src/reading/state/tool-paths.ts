import { asText, isObject, type JsonObject } from '../../json';
import { LRUCache } from 'lru-cache';
import { directoryBefore } from '../paths/absolute-path';
import { isExplicitPath, touchPatchedFiles, touchPathsInCode } from '../paths/paths-in-text';
import type { Places } from '../paths/places';
import { touchShellPaths } from '../shell/touch-shell-paths';

type Role =
  | 'path'
  | 'maybe-path'
  | 'keyed-by-path'
  | 'command'
  | 'code'
  | 'patch'
  | 'words'
  | 'text'
  | 'skip'
  | 'other';
/** `list` is a search that names its files. */
type Use = 'call' | 'search' | 'list' | 'result';

const MAX_DEPTH = 16;
export const WORKDIR_NAMES = ['workdir', 'cwd', 'working_directory', 'workingDirectory'];

/** Matched against a field's name in snake case; the first match decides. */
const ROLES: readonly (readonly [RegExp, Role])[] = [
  [
    /^(?:structured_patch|usage|display_path|original_file|parsed_cmd|json_path|todos|tracked_file_backups|backup_file_name|cache_control)$/,
    'skip',
  ],
  [/^changes$/, 'keyed-by-path'],
  [
    /(?:^|_)(?:(?:file|dir)?(?:path|name)(?<!_name|^name)|pathname|file|dir|folder|cwd|workdir|root)s?$/,
    'path',
  ],
  [/(?:^|_)(?:director(?:y|ies)|(?:file|dir|folder)_(?:names?|list)|local_images)$|^paths?_/, 'path'],
  [/(?:^|_)(?:command|cmd|commands|argv|chars|stdin|command_line)$/, 'command'],
  [/^(?:code|script|sql)$/, 'code'],
  [/^(?:args|arguments)$/, 'words'],
  [/^(?:patch|input)$/, 'patch'],
  [
    /(?:^|_)(?:source|src|destination|dest|dst|target|from|to|uri|url|location|image|attachment|arg|output|repo|repository|project|workspace|database|db|notebook|document)s?$/,
    'maybe-path',
  ],
  [
    /(?:^|_)(?:content|string|str|text|line|body|pattern|regex|glob|query|prompt|description|message|title|route|endpoint|selector|xpath)s?$/,
    'text',
  ],
];

const roles = new LRUCache<string, Role>({ max: 2000 });

/** Adds the places that a call's arguments name, going by what the arguments are called. */
export function touchArguments(tool: string, args: unknown, places: Places): void {
  if (!isObject(args)) return visit(args, 'patch', 'call', places, 0);
  for (const name of WORKDIR_NAMES) {
    const workdir = asText(args[name]);
    if (workdir !== undefined) places.runIn(workdir);
  }
  const isGrep = /grep/i.test(tool);
  const searches = isGrep || /search|find_(?:text|in)/i.test(tool);
  // Only the client's own tools are known to name each file that they show.
  const isNamed = tool === 'Grep' || tool === 'Glob';
  visitFields(args, isNamed ? 'list' : searches ? 'search' : 'call', places, 0);
  if (searches || isNamed) places.prints('names');
  if (tool === 'Grep' && !asText(args.path)) places.list('.');
  else if (isGrep && !isNamed && places.searched.length === 0) places.search('.');
  if (/glob/i.test(tool)) touchGlob(args, places, isNamed);
}

/** Adds the files that a result or an attachment names. Commands that it mentions are not read. */
export function touchResultFields(result: unknown, places: Places): void {
  visit(result, 'other', 'result', places, 0);
}

export function touchArgument(name: string, value: string, places: Places): void {
  visit(value, roleOf(name), 'call', places, 0);
}

function touchGlob(args: JsonObject, places: Places, isNamed: boolean): void {
  const pattern = asText(args.pattern);
  if (pattern === undefined) return;
  const wildcard = pattern.search(/[*?{[]/);
  const fixed = wildcard < 0 ? pattern : directoryBefore(pattern, wildcard);
  const directory = asText(args.path);
  const start = directory === undefined || /^(?:[/~]|\w:)/.test(fixed) ? fixed : `${directory}/${fixed}`;
  // A pattern that spans directories lists the names in all of them.
  if (isNamed) places.list(start);
  else if (wildcard >= 0 && /\*\*|[\\/]/.test(pattern.slice(wildcard))) places.search(start);
  else places.touch(start);
}

function roleOf(name: string): Role {
  if (name.length > 64) return 'other';
  let role = roles.get(name);
  if (role === undefined) {
    const snakeCase = name.replace(/(?<=[a-z\d])(?=[A-Z])|-/g, '_').toLowerCase();
    role = ROLES.find(([pattern]) => pattern.test(snakeCase))?.[1] ?? 'other';
    roles.set(name, role);
  }
  return role;
}

function visit(value: unknown, role: Role, use: Use, places: Places, depth: number): void {
  if (typeof value === 'string') return visitText(value, role, use, places);
  if (typeof value !== 'object' || value === null || role === 'skip') return;
  if (depth > MAX_DEPTH) places.retells = true;
  else if (isObject(value)) {
    if (role === 'keyed-by-path') for (const path of Object.keys(value)) places.touch(path);
    visitFields(value, use, places, depth + 1);
  } else if (Array.isArray(value)) {
    // An argument vector starts with a program's name, but a list of command lines has spaces in its first item.
    const isVector = role === 'command' && use !== 'result' && isWords(value) && !value[0]?.includes(' ');
    if (isVector) touchShellPaths(value, places);
    else
      for (const item of value)
        visit(item, role === 'keyed-by-path' ? 'other' : role, use, places, depth + 1);
  }
}

function visitFields(fields: JsonObject, use: Use, places: Places, depth: number): void {
  for (const name in fields) {
    const value = fields[name];
    if (typeof value !== 'string' && typeof value !== 'object') continue;
    if (depth === 0 && WORKDIR_NAMES.includes(name) && typeof value === 'string') continue;
    visit(value, roleOf(name), use, places, depth);
  }
}

function visitText(text: string, role: Role, use: Use, places: Places): void {
  if (role === 'words' && use !== 'result') touchPathsInCode(text, places);
  if (namesPath(text, role, use)) {
    if (text.includes('\n')) return;
    if (use === 'search') places.search(text);
    else if (use === 'list') places.list(text);
    else places.touch(text);
  } else if (use === 'result') return;
  else if (role === 'command') touchShellPaths(text, places);
  else if (role === 'code') touchPathsInCode(text, places);
  else if (role === 'patch') {
    touchPatchedFiles(text, places);
    visitText(text, 'maybe-path', use, places);
  }
}

function namesPath(text: string, role: Role, use: Use): boolean {
  // A tool may call its file argument anything.
  if (role === 'other') return use !== 'result' && isExplicitPath(text);
  if (role !== 'maybe-path' && role !== 'words') return role === 'path';
  return isExplicitPath(text) || (use !== 'result' && /^[\w.-]{1,255}\/\S*$/.test(text));
}

function isWords(list: readonly unknown[]): list is string[] {
  return list.every((item) => typeof item === 'string');
}
