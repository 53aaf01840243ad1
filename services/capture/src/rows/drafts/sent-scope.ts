import { clientOf } from '@weir/agents/clients';
import { SIDE_FILE } from '@weir/agents/side-files';
import type { LineContext, Link } from '@weir/agents/context';
import { asObject, type JsonObject } from '@weir/agents/json';
import { isAbsolutePath } from '@weir/shared/contracts/paths';
import { ANYWHERE, type Subject } from '@weir/shared/contracts/privacy';
import { RUN_SOURCE, type Scope } from '@weir/shared/store/segments';
import type { Machine } from '@weir/shared/platform/settings';
import { BadLine } from '../lines/parse-line';
import type { ClientReader, LineFacts } from '@weir/agents/reading/reader';
import { absolutePath, impliedHome } from '@weir/agents/reading/paths/absolute-path';
import { linkUnseenAnswer } from './copied-answers';
import type { Row } from './row';
import { addCopies, contextOf, withSlashes } from './row-context';

/** Ends an entry of a row's `paths` when everything beneath the directory was searched. */
export const SEARCHED = '/**';
/** Each relative path repeats the cwd, so many short ones under a long cwd would fill memory. */
const LONG_CWD_CHARS = 512;
const MAX_PATHS_UNDER_LONG_CWD = 64;

interface Sent {
  source: string;
  session: string;
  cwd: string | null;
  type?: string | null;
  paths: readonly string[];
  origins?: readonly string[] | null;
  data: unknown;
}

export function pathsOfRow({
  touched,
  searched,
}: Pick<LineFacts, 'touched' | 'searched'>): readonly string[] {
  return searched.length === 0
    ? touched
    : [...touched, ...searched.map((path) => path.replace(/[\\/]?$/, SEARCHED))];
}

/** What a row in Weir's own format is about. */
export function aboutSentRow(
  { source, session, cwd, type, paths, origins: stated, data }: Sent,
  machine: Machine | undefined,
): Pick<Row, 'scope' | 'context' | 'messageId' | 'origins'> {
  if (
    (cwd?.length ?? 0) > LONG_CWD_CHARS &&
    paths.filter((path) => !isAbsolutePath(path)).length > MAX_PATHS_UNDER_LONG_CWD
  ) {
    throw new BadLine(
      `With a cwd of over ${LONG_CWD_CHARS} characters, the limit is ${MAX_PATHS_UNDER_LONG_CWD} relative paths. Make them absolute.`,
    );
  }
  const homes = [cwd === null ? undefined : impliedHome(cwd), machine?.userHome].flatMap((one) => one ?? []);
  const subjects = new Set(
    paths.flatMap((path) => (homes.length > 0 ? homes : ['~']).map((one) => subjectOf(path, cwd, one))),
  );
  // It may be a glob from the cwd, as above, or the end of a path that was computed.
  for (const path of paths) if (path.startsWith(ANYWHERE)) subjects.add(subjectOf(path, null, '~'));
  const scope: Scope = { cwd, paths: subjects.size > 0 ? [...subjects] : undefined };
  // A run is withheld whole, also when it comes as rows.
  if (source === RUN_SOURCE) return { scope: { ...scope, retells: true } };

  const line = asObject(data);
  const client = line && clientOf(source.toLowerCase());
  if (client?.nameIndex?.sessionNamedBy(line!) !== undefined)
    return { scope: { ...scope, retells: true, isName: true }, origins: stated ?? undefined };
  // A title, summary or fork that another Weir passes on is still one here.
  const { retells, summarises, messageId, origins } = client?.reader.kinship(line!) ?? {};
  // A side file has its result's place, which its data does not spell.
  if (retells && (type !== SIDE_FILE || cwd === null)) scope.retells = true;
  if (summarises !== undefined) scope.summarises = summarises;
  const roots = machine?.transcriptRoots.map(withSlashes) ?? [];
  const alone =
    scope.paths && cwd !== null ? client?.reader.readPrompt(line!, cwd, homes[0] ?? '~') : undefined;
  // Where earlier lines bear on it, they may have shown the same paths.
  const spelt = alone?.retells || alone?.isReportUnknown ? undefined : alone?.spelt;
  const context = contextOf(client?.source ?? '', scope, { session, line: line ?? {}, roots }, spelt);
  if (client) linkReports(client.reader, line, context);
  linkUnseenAnswer(context);
  if (context.repository !== undefined) {
    // No other row of the session names it.
    scope.paths = [...(scope.paths ?? []), `repository:${context.repository}`];
    context.shows = true;
  }
  return { scope, context, messageId, origins: stated ? [...stated, ...(origins ?? [])] : origins };
}

/** A report's `paths` do not say which sessions its sub-agent read, nor which rules name that agent. */
function linkReports(reader: ClientReader, line: JsonObject, context: LineContext): void {
  if (!reader.mayReport(line)) return;
  const links: Link[] = [];
  reader.open({ home: '/', agentPlaces: (id) => void links.push(reader.reportOf(id)) }).read(line);
  addCopies(context, links);
}

function subjectOf(path: string, cwd: string | null, home: string): Subject {
  const absolute = absolutePath(path, cwd ?? undefined, home) ?? path;
  return absolute.endsWith(SEARCHED)
    ? `searched:${absolute.slice(0, -SEARCHED.length) || '/'}`
    : `touched:${absolute}`;
}
