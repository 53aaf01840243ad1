import { SIDE_FILE } from '@weir/agents/claude-code/side-files';
import { asText, type JsonObject } from '@weir/agents/json';
import type { Machine } from '@weir/shared/settings';
import { LRUCache } from 'lru-cache';
import { LineScopes, type LineSource, type ScopedLine } from '../import/line-scopes';
import { parseLine } from '../lines/parse-line';
import type { Dialect } from '../readers/dialect';
import { DIALECTS } from '../readers/dialects';
import { impliedHome } from '../readers/paths/absolute-path';
import type { Row } from '../rows/row';
import { addLinks } from '../rows/row-context';
import { lineHash } from '../rows/row-id';
import { aboutSentRow, pathsOfRow } from '../rows/sent-scope';
import { neverLooser, type Settled, unsettledPaths } from './never-looser';
import { sideFilesOf } from './side-files';
import { redactedData, type StoredRow } from './stored-row';

const REMEMBERED_LISTINGS = 64;
const NOTHING_SETTLED: Settled = { trees: [], retelling: false };

/** A stored row as today's Weir would have recorded it. */
export interface RereadRow extends Pick<Row, 'scope' | 'context' | 'origins' | 'paths' | 'data'> {
  /** For a transcript's line: its place in its file, unless lines before it were left out. */
  ordinal?: number;
}

export interface RereadingOptions extends Pick<LineSource, 'agentPlaces'> {
  machine: Machine | undefined;
  redacts: boolean;
}

/** The rows that came from one file, as far as can be told. */
interface Transcript {
  scopes: LineScopes;
  lines: number;
  hasMessage: boolean;
  /** The trees of the recent searches that name their files, by call. A command that the user typed has no id. */
  listings: LRUCache<string, readonly string[]>;
}

/** Reads one session's stored rows again, in their order. */
export class Rereading {
  private readonly transcripts = new Map<string, Transcript>();

  constructor(private readonly options: RereadingOptions) {}

  /** It may throw what `agentPlaces` throws, and can then be given the row again. */
  read(row: StoredRow): RereadRow {
    const { index, head, data } = row;
    const dialect = DIALECTS.find(({ source }) => source === index.source);
    // Also when another Weir has forwarded it, whose reader was no better.
    const isLine =
      dialect && head.type !== SIDE_FILE && data[0] === 0x7b && head.id.startsWith(lineHash(data));
    return isLine ? this.readLine(row, dialect) : this.readSent(row);
  }

  private readSent({
    index: { source, session },
    scope: stored,
    head,
    data: original,
  }: StoredRow): RereadRow {
    const data = this.options.redacts ? redactedData(original) : original;
    const sent = {
      source,
      session,
      cwd: stored.cwd,
      type: head.type,
      paths: head.paths,
      data: JSON.parse(data.toString()) as unknown,
    };
    const { scope, context, origins } = aboutSentRow(sent, this.options.machine);
    return { scope: neverLooser(stored, scope, NOTHING_SETTLED), context, origins, paths: head.paths, data };
  }

  private readLine(row: StoredRow, dialect: Dialect): RereadRow {
    const line = { number: 0, bytes: row.data, isOversized: false, isTerminated: true };
    const parsed = parseLine(line, this.options.redacts);
    const { value } = parsed;
    const transcript = this.transcriptOf(row, dialect, value);
    const scoped = transcript.scopes.read(line, parsed);
    const { facts, context } = scoped;

    // A resumed session's file began with the lines of the one before it.
    const parent = transcript.hasMessage ? undefined : asText(value.parentUuid);
    if (parent !== undefined) addLinks(context, [{ kind: 'fork', message: parent }]);
    transcript.hasMessage ||= facts.messageId !== undefined;

    const settled: Settled = {
      trees: listedFor(row, scoped, transcript),
      // Every such line used to count as a retelling.
      retelling: dialect.source === 'claude-code' && typeof value.cwd !== 'string',
    };
    return {
      scope: neverLooser(row.scope, scoped.scope, settled),
      context,
      origins: facts.origins,
      paths: [...new Set([...pathsOfRow(facts), ...unsettledPaths(row.head.paths, settled)])],
      data: parsed.bytes,
      ordinal: ++transcript.lines,
    };
  }

  private transcriptOf({ index, scope, head }: StoredRow, dialect: Dialect, line: JsonObject): Transcript {
    const agent = line.isSidechain === false ? undefined : asText(line.agentId);
    const name = JSON.stringify([index.source, index.actor, agent]);
    const known = this.transcripts.get(name);
    if (known) return known;

    const { machine, agentPlaces, redacts } = this.options;
    const own = machine?.name === head.machine ? machine : undefined;
    const userHome = own?.userHome ?? impliedHome(scope.cwd ?? '') ?? machine?.userHome ?? '~';
    const scopes = new LineScopes({
      dialect,
      format: { source: dialect.source, firstSession: index.session, firstCwd: scope.cwd ?? undefined },
      machine: { userHome, transcriptRoots: machine?.transcriptRoots ?? [] },
      isElsewhere: !own,
      sideFile: own && sideFilesOf(index.session, own, redacts),
      agentPlaces,
    });
    const listings = new LRUCache<string, readonly string[]>({ max: REMEMBERED_LISTINGS });
    const transcript = { scopes, lines: 0, hasMessage: false, listings };
    this.transcripts.set(name, transcript);
    return transcript;
  }
}

/** The trees that a line's own call, or the call whose output it carries, searches while naming each file. */
function listedFor(
  { scope, data }: StoredRow,
  { facts, context }: ScopedLine,
  { listings }: Transcript,
): string[] {
  const trees = [...(facts.listed ?? [])];
  if (scope.paths?.some((path) => path.startsWith('searched:')))
    for (const [call, listed] of listings.entries()) if (data.includes(call)) trees.push(...listed);
  if (facts.messageId !== undefined) listings.delete('');
  if (facts.listed) for (const call of context.calls ?? ['']) listings.set(call, facts.listed);
  return trees;
}
