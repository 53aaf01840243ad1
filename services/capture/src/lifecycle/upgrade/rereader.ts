import type { Client } from '@weir/agents/client';
import { clientOf } from '@weir/agents/clients';
import { SIDE_FILE } from '@weir/agents/side-files';
import { asText, type JsonObject } from '@weir/agents/json';
import type { Scope } from '@weir/shared/store/segments';
import type { Machine } from '@weir/shared/platform/settings';
import { LRUCache } from 'lru-cache';
import { LineScopes, type ScopedLine } from '../../intake/transcripts/line-scopes';
import type { LineSource } from '../../intake/transcripts/line-source';
import { LineWaits } from '../../intake/transcripts/line-waits';
import { parseLine } from '../../rows/lines/parse-line';
import { impliedHome } from '@weir/agents/reading/paths/absolute-path';
import type { Row } from '../../rows/drafts/row';
import { addLinks } from '../../rows/drafts/row-context';
import { lineHash } from '../../rows/drafts/row-id';
import { aboutSentRow, pathsOfRow } from '../../rows/drafts/sent-scope';
import { neverLooser, type Settled, unsettledPaths } from './never-looser';
import { OpenCalls } from './open-calls';
import { sideFilesOf } from './side-files';
import { redactedData, type ParsedRow } from './stored-row';

const REMEMBERED_LISTINGS = 64;
const NOTHING_SETTLED: Settled = { trees: [], retelling: false };

/** A stored row as today's Weir would have recorded it. */
export interface RereadRow extends Pick<Row, 'scope' | 'context' | 'origins' | 'paths' | 'data'> {
  /** For a transcript's line: its position in its file, unless earlier lines were left out. */
  ordinal?: number;
}

export interface RereadOptions extends Pick<LineSource, 'agentPlaces'> {
  machine: Machine | undefined;
  redacts: boolean;
}

/** The rows that came from one file, as far as can be told. */
interface Transcript {
  scopes: LineScopes;
  lines: number;
  hasMessage: boolean;
  calls: OpenCalls;
  /** By call id, the trees of recent searches whose output names each file. A command that the user typed has id ''. */
  listings: LRUCache<string, readonly string[]>;
}

/** Reads one session's stored rows again, in their order. */
export class Rereader {
  private readonly transcripts = new Map<string, Transcript>();

  constructor(private readonly options: RereadOptions) {}

  /** If `agentPlaces` throws, so does this, and the same row can be given again. */
  read(row: ParsedRow): RereadRow {
    const { index, head, data } = row;
    const client = clientOf(index.source.toLowerCase());
    // True for a line that another Weir has forwarded too, since its reader was no better.
    const isLine =
      client?.source === index.source &&
      head.type !== SIDE_FILE &&
      data[0] === 0x7b &&
      head.id.startsWith(lineHash(data));
    try {
      return isLine ? this.readLine(row, client) : this.readSent(row, client !== undefined);
    } catch (error) {
      if (error instanceof LineWaits) throw error;
      // One row that cannot be read must not stop every sink for good. It is as private as its whole session.
      const scope: Scope = { ...neverLooser(row.scope, row.scope, NOTHING_SETTLED), retells: true };
      return { scope, context: { shows: true }, paths: head.paths, data: this.redacted(data) };
    }
  }

  private redacted(data: Buffer): Buffer {
    return this.options.redacts ? redactedData(data) : data;
  }

  private readSent(row: ParsedRow, isOfClient: boolean): RereadRow {
    const { source, session } = row.index;
    const { type, paths } = row.head;
    const data = this.redacted(row.data);
    const value: unknown = isOfClient ? JSON.parse(data.toString()) : undefined;
    const sent = { source, session, cwd: row.scope.cwd, type, paths, data: value };
    const { scope, context, origins } = aboutSentRow(sent, this.options.machine);
    return { scope: neverLooser(row.scope, scope, NOTHING_SETTLED), context, origins, paths, data };
  }

  private readLine(row: ParsedRow, client: Client): RereadRow {
    const line = { number: 0, bytes: row.data, isOversized: false, isTerminated: true };
    const parsed = parseLine(line, this.options.redacts);
    const { value } = parsed;
    const transcript = this.transcriptOf(row, client, value);
    const scoped = transcript.scopes.read(line, parsed);
    const { facts, context } = scoped;

    // A resumed session's file began with the lines of the one before it.
    const parent = transcript.hasMessage ? undefined : asText(value.parentUuid);
    if (parent !== undefined) addLinks(context, [{ kind: 'fork', message: parent }]);
    transcript.hasMessage ||= facts.messageId !== undefined;

    let paths = pathsOfRow(facts);
    for (const call of transcript.calls.follow(row, value, context)) {
      scoped.scope.paths = [...(scoped.scope.paths ?? []), ...call.scope.paths!];
      paths = paths.concat(call.head.paths);
      context.shows = true;
    }

    const settled: Settled = {
      trees: listedFor(row, scoped, transcript),
      // Older versions counted every such line as a retelling.
      retelling: client.source === 'claude-code' && typeof value.cwd !== 'string',
    };
    return {
      scope: neverLooser(row.scope, scoped.scope, settled),
      context,
      origins: facts.origins,
      paths: [...new Set([...paths, ...unsettledPaths(row.head.paths, settled)])],
      data: parsed.bytes,
      ordinal: ++transcript.lines,
    };
  }

  private transcriptOf({ index, scope, head }: ParsedRow, client: Client, line: JsonObject): Transcript {
    const agent = line.isSidechain === false ? undefined : asText(line.agentId);
    const name = JSON.stringify([index.source, index.actor, agent]);
    const known = this.transcripts.get(name);
    if (known) return known;

    const { machine, agentPlaces, redacts } = this.options;
    const own = machine?.name === head.machine ? machine : undefined;
    const userHome = own?.userHome ?? impliedHome(scope.cwd ?? '') ?? machine?.userHome ?? '~';
    const scopes = new LineScopes({
      client,
      format: { source: client.source, firstSession: index.session, firstCwd: scope.cwd ?? undefined },
      machine: { userHome, transcriptRoots: machine?.transcriptRoots ?? [] },
      isElsewhere: !own,
      sideFile: own && sideFilesOf(client, index.session, own, redacts),
      agentPlaces,
    });
    const listings = new LRUCache<string, readonly string[]>({ max: REMEMBERED_LISTINGS });
    const transcript = { scopes, lines: 0, hasMessage: false, calls: new OpenCalls(), listings };
    this.transcripts.set(name, transcript);
    return transcript;
  }
}

/** The trees that a line's own call, or the call whose output it carries, searches while naming each file. */
function listedFor(
  { scope, data }: ParsedRow,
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
