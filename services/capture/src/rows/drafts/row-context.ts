import { clientGroup, type LineContext, type Link, plainContext, type Toucher } from '@weir/agents/context';
import { clientOf, CLIENTS } from '@weir/agents/clients';
import { splitSubject, type Subject } from '@weir/shared/contracts/privacy';
import type { Scope } from '@weir/shared/store/segments';
import { impliedHome } from '@weir/agents/reading/paths/absolute-path';

/** Nearly every path is passed over at once. */
const SESSION_FILE_HINT = new RegExp(CLIENTS.map(({ reader }) => reader.sessionFileHint.source).join('|'));

/** Also turns the scope's paths to the files of known sessions into links to those, which then decide. */
export function contextOf(
  source: string,
  scope: Scope,
  toucher: Omit<Toucher, 'cwd'>,
  spelt?: readonly string[],
): LineContext {
  // Nothing tells another source's calls from their results, so any row may have shown its paths.
  const context = clientOf(source)?.reader.contextOf(toucher.line, toucher.session) ?? plainContext(true);
  if (spelt) context.spelt = new Set(spelt.map((path) => `touched:${path}`));
  if (context.retells) scope.retells = true;
  if (scope.paths?.some((subject) => SESSION_FILE_HINT.test(subject))) {
    const { cwd } = scope;
    const located = { ...toucher, cwd: cwd && withSlashes(cwd) };
    scope.paths = scope.paths.map((subject) => linked(subject, located, context));
  }
  return context;
}

/** What the model is shown of a line's paths. */
export function shownBy({ paths }: Scope, context: LineContext | undefined): Subject[] | undefined {
  if (!context?.shows) return undefined;
  const { spelt } = context;
  return spelt ? paths?.filter((subject) => !spelt.has(subject)) : paths;
}

/** The groups of a session that works in this directory. */
export function groupsAt(source: string, cwd: string | null): string[] {
  const client = clientOf(source.toLowerCase());
  if (!client) return [];
  return [clientGroup(client.source), ...(cwd === null ? [] : client.reader.groupsAt(cwd))];
}

export function addLinks(context: LineContext, links: Link[]): void {
  if (links.length > 0) context.links = [...(context.links ?? []), ...links];
}

/** They bear on the rows that follow only if the line shows the model what it holds. */
export function addCopies(context: LineContext, links: Link[]): void {
  if (context.shows) addLinks(context, links);
  else if (links.length > 0) context.names = [...(context.names ?? []), ...links];
}

export function withSlashes(path: string): string {
  return path.startsWith('/') ? path : path.replaceAll('\\', '/');
}

function linked(subject: Subject, toucher: Toucher, context: LineContext): Subject {
  const [kind, path] = splitSubject(subject);
  // Such a path may lead out again, or to other files than the one that it seems to name.
  if ((kind !== 'touched' && kind !== 'searched') || /\.\.|[*?{]/.test(path)) return subject;
  for (const { reader } of CLIENTS) {
    const file = reader.sessionFile(withSlashes(path), toucher, kind === 'searched');
    if (!file) continue;
    if (file.group !== undefined) context.groups = [...(context.groups ?? []), file.group];
    if (file.isForeign) continue;
    const link = file.link?.ifUnknown ? { ...file.link, home: impliedHome(path) } : file.link;
    const isSpelt = context.spelt?.has(subject);
    if (isSpelt) context.spelt!.add(`own-transcript:${path}`);
    if (link && isSpelt) (context.names ??= []).push(link);
    else if (link) addCopies(context, [link]);
    return `own-transcript:${path}`;
  }
  return subject;
}
