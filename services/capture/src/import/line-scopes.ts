import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import type { ClientContext, LineContext, Link } from '@weir/agents/context';
import { CLIENT_CONTEXTS } from '@weir/agents/contexts';
import type { Subject } from '@weir/shared/privacy';
import type { Scope } from '@weir/shared/segments';
import type { Machine } from '@weir/shared/settings';
import { endsOf, type Line } from '../lines/line-splitter';
import { BadLine, type ParsedLine, parsedOrFault, parseLine } from '../lines/parse-line';
import type { Dialect, LineFacts, LineReader, ReaderContext } from '../readers/dialect';
import { isoTime } from '../readers/iso-time';
import type { Reach } from '../readers/paths/places';
import { hidesWords, redact } from '../redaction/redact';
import { addCopies, addLinks, contextOf, withSlashes } from '../rows/row-context';
import { type AgentLine, findNear, hasReached, workUntil } from './agent-files';
import { CopiedAnswers, type SavedAnswers } from './copied-answers';
import { hiddenPlaces } from './hidden-places';
import { LineWaits } from './line-waits';
import { IDLE_MS, type OpenFile } from './open-file';
import type { FileFormat } from './reading';
import { repositoryRoot } from './repository-root';
import { type SavedNames, WrittenNames } from './written-names';

/** What a row's `session` may be, so that any Weir takes the row back. */
const MAX_SESSION_CHARS = 512;
const MAX_AGENT_DEPTH = 8;
/** Far longer than a client takes to write the call that started a sub-agent. */
const UNFLUSHED_MS = 60_000;
/** A line that this much follows has waited long enough. */
const TAIL_BYTES = 1024 * 1024;

export interface SavedScopes {
  session?: string;
  repository?: Subject;
  forkedAt?: string;
  names?: SavedNames;
  answers?: SavedAnswers;
}

export interface ScopedLine {
  facts: LineFacts;
  session: string;
  scope: Scope;
  context: LineContext;
}

/** Where a transcript's lines come from. Without a file there are no others beside it, and no line waits. */
export interface LineSource {
  dialect: Dialect;
  format: FileFormat;
  machine: Pick<Machine, 'userHome' | 'transcriptRoots'>;
  file?: OpenFile;
  sideFile?: ReaderContext['sideFile'];
  /** Without a file, where a sub-agent had been by the time of its report. It may throw `LineWaits`. */
  agentPlaces?: (agent: Link, time: string | null) => Reach | undefined;
  /** The lines were written on another machine, so this one's disk tells nothing of them. */
  isElsewhere?: boolean;
  /** Is told of the transcripts of the file's parents. */
  onParent?: (path: string) => void;
  /** How many agents' reports have led here. */
  depth?: number;
}

/** Works out what each of one transcript's lines is about, for the judge. */
export class LineScopes {
  private readonly format: FileFormat;
  private readonly client: ClientContext;
  private readonly roots: string[];
  private readonly reader: LineReader;
  private readonly names: WrittenNames;
  private readonly answers: CopiedAnswers;
  private session: string | undefined;
  private repository: Subject | undefined;
  /** The prompt of the turn that a fork is copying. */
  private forkedAt: string | undefined;
  private tail: Buffer | undefined;
  /** Of the line being read: its time, and the agents whose reports it carries, with whether each is known. */
  private time: unknown;
  private readonly reporters = new Map<string, boolean>();

  constructor(private readonly source: LineSource) {
    const { dialect, format, machine, sideFile, isElsewhere } = source;
    this.format = { ...format };
    this.client = CLIENT_CONTEXTS.get(dialect.source)!;
    this.roots = machine.transcriptRoots.map(withSlashes);
    const agentPlaces = this.agentPlaces.bind(this);
    this.reader = dialect.open(
      {
        home: machine.userHome,
        sideFile: (name) => this.names.noteRedacted(sideFile?.(name)),
        agentPlaces,
        repositoryRoot: isElsewhere ? undefined : repositoryRoot,
      },
      format.reader,
    );
    ({ session: this.session, repository: this.repository, forkedAt: this.forkedAt } = format.scopes ?? {});
    this.names = new WrittenNames(format.scopes?.names);
    this.answers = new CopiedAnswers(format.scopes?.answers);
  }

  /** Throws `LineWaits`, having changed nothing, if the line cannot be judged yet. */
  read(line: Line, parsed: ParsedLine): ScopedLine {
    const { dialect } = this.source;
    this.waitIfEarly(line, parsed);
    if (this.session === undefined) this.waitForParents(parsed);
    this.time = parsed.value.timestamp;
    if (this.reporters.size > 0) this.reporters.clear();
    const facts = this.reader.read(parsed.value, parsed.isRedacted ? this.hiddenIn(line, parsed) : undefined);
    if (facts.cwd !== undefined) this.format.firstCwd = this.format.isUnplaced = undefined;
    const session = (facts.session ?? this.format.firstSession).slice(0, MAX_SESSION_CHARS);
    facts.cwd ??= this.format.firstCwd;
    const scope = scopeOf(facts);
    this.names.restore(
      scope,
      parsed.isRedacted ? { original: line.bytes, redacted: parsed.bytes } : undefined,
    );
    const context = contextOf(
      dialect.source,
      scope,
      { session, line: parsed.value, roots: this.roots },
      facts.spelt,
    );

    this.answers.follow(context, parsed.bytes, !facts.sideFiles);
    if (this.reporters.size > 0 || facts.isReportUnknown) this.linkReports(context, facts);
    // One file is one conversation, whatever its lines call it.
    if (session !== (this.session ??= session)) addLinks(context, [{ kind: 'fork', session: this.session }]);
    this.session = session;
    if (context.isPrompt) this.forkedAt = context.forkedAt;
    if (this.forkedAt !== undefined && facts.time !== null)
      context.names = [...(context.names ?? []), { kind: 'copy', message: this.forkedAt }];
    this.placeInRepository(scope, context);
    return { facts, session, scope, context };
  }

  salvage(line: Line): void {
    // The paths found here end up in later rows, so they must not hold a secret.
    this.reader.salvage(redact(endsOf(line.bytes).toString()));
  }

  save(): FileFormat {
    const { session, repository, forkedAt } = this;
    const scopes = { session, repository, forkedAt, names: this.names.save(), answers: this.answers.save() };
    return { ...this.format, reader: this.reader.save(), scopes };
  }

  /** Copies of the reader look at the line with and without its secrets, so that this one never holds any. */
  private hiddenIn(line: Line, redacted: ParsedLine): string[] {
    if (!hidesWords(line.bytes.toString('latin1'))) return [];
    const { dialect, machine } = this.source;
    const saved = this.reader.save();
    const factsOf = ({ value }: ParsedLine): LineFacts =>
      dialect.open({ home: machine.userHome }, saved).read(value);
    try {
      return hiddenPlaces(factsOf(parseLine(line, false)), factsOf(redacted));
    } catch (error) {
      if (!(error instanceof BadLine)) throw error;
      // The damage was within a secret, and what else that held cannot be told.
      return ['/'];
    }
  }

  /** A worktree that is gone is known only by its repository, which its session's header gives. */
  private placeInRepository(scope: Scope, { repository }: LineContext): void {
    if (repository !== undefined && scope.cwd !== null && (this.source.isElsewhere || !existsSync(scope.cwd)))
      this.repository = `repository:${repository}`;
    if (this.repository) scope.paths = [...(scope.paths ?? []), this.repository];
  }

  private waitIfEarly({ bytes }: Line, { value }: ParsedLine): void {
    const { file } = this.source;
    const awaited = this.client.awaits?.(value);
    if (!awaited || !file || file.isCompressed || Date.now() - file.stats.mtimeMs > awaited.withinMs) return;
    const tailBytes = TAIL_BYTES + bytes.length;
    if ((this.tail?.length ?? 0) < Math.min(tailBytes - TAIL_BYTES / 2, file.stats.size))
      this.tail = file.read(Math.max(0, file.stats.size - tailBytes), tailBytes);
    const at = this.tail!.lastIndexOf(bytes);
    if (at >= 0 && !this.tail!.includes(awaited.text, awaited.mayPrecede ? 0 : at + bytes.length))
      throw new LineWaits('A line was written ahead of those that place it, which are still to come.');
  }

  /** A new sub-agent or fork is judged by what its parent has seen, so it does not go first. */
  private waitForParents({ value }: ParsedLine): void {
    const { file, format, dialect, depth, onParent } = this.source;
    if (!file || depth) return;
    const { links = [] } = this.client.contextOf(value, format.firstSession);
    const prompter = links.find(({ kind }) => kind === 'prompt');
    const parents = [
      ...(prompter ? [prompter.session ?? format.firstSession] : []),
      ...(dialect.kinship(value).origins ?? []),
    ];
    const time = isoTime(value.timestamp) ?? '';
    const ageMs = file.isIdle ? Infinity : Date.now() - Date.parse(time);
    for (const [at, parent] of parents.entries()) {
      const path = findNear(file.path, this.client.parentFile(parent), parent);
      const isBehind =
        path === undefined
          ? ageMs < IDLE_MS
          : prompter && at === 0 && ageMs < UNFLUSHED_MS && !hasReached(path, time, value);
      if (isBehind) throw new LineWaits(`It waits for the transcript of its parent, ${parent}.`);
      if (path !== undefined) onParent?.(path);
    }
  }

  private agentPlaces(id: string, _report: string, isTold: boolean): Reach | undefined {
    const { file, depth = 0 } = this.source;
    const session = this.session ?? this.format.firstSession;
    const path =
      file && depth < MAX_AGENT_DEPTH
        ? findNear(file.path, this.client.agentFile(id, session), id, session)
        : undefined;
    const work =
      path === undefined ? undefined : workUntil(path, isoTime(this.time), (other) => this.agentLines(other));
    // No client writes beside a transcript that has been given another name.
    const mayCome =
      file &&
      !file.isIdle &&
      (path !== undefined || file.path.includes(session) || /^agent-/.test(basename(file.path)));
    if (!isTold && !work?.isWhole && mayCome)
      throw new LineWaits(`A report waits for the transcript of the sub-agent ${id}.`);
    const places = work?.places ?? this.source.agentPlaces?.(this.client.reportOf(id), isoTime(this.time));
    this.reporters.set(id, isTold || places !== undefined);
    return places;
  }

  /** Reads a sub-agent's file as its own import does. */
  private agentLines(file: OpenFile): (line: Line) => AgentLine | undefined {
    const { dialect, machine, sideFile, depth = 0 } = this.source;
    const format = { source: dialect.source, firstSession: this.session ?? this.format.firstSession };
    const scopes = new LineScopes({ dialect, format, machine, file, sideFile, depth: depth + 1 });
    let cwd: string | undefined;
    return (line) => {
      const parsed = parsedOrFault(line, true);
      if (parsed instanceof BadLine) return void scopes.salvage(line);
      const { facts, context } = scopes.read(line, parsed);
      const moves = facts.cwd !== undefined && facts.cwd !== cwd ? [(cwd = facts.cwd)] : [];
      const { touched, searched } = context.shows ? facts : { touched: [], searched: [] };
      const shown = facts.spelt ? touched.filter((path) => !facts.spelt!.includes(path)) : touched;
      const endsWork = this.client.endsWork(parsed.value);
      const tells = moves.length + touched.length + searched.length > 0 || endsWork !== undefined;
      return tells ? { time: facts.time, touched: [...moves, ...shown], searched, endsWork } : undefined;
    };
  }

  /** Paths do not say all that a sub-agent has seen, and its rows may come later than its report. */
  private linkReports(context: LineContext, { isReportUnknown }: LineFacts): void {
    const links = Array.from(this.reporters, ([id, isKnown]): Link => {
      const link = this.client.reportOf(id);
      return isKnown || !isReportUnknown ? link : { ...link, ifUnknown: 'awaited' };
    });
    if (isReportUnknown && links.every(({ ifUnknown }) => !ifUnknown))
      links.push({ kind: 'copy', ifUnknown: 'private' });
    addCopies(context, links);
  }
}

function scopeOf({ cwd, touched, searched, retells, summarises }: LineFacts): Scope {
  const scope: Scope = { cwd: cwd ?? null };
  if (touched.length + searched.length > 0) {
    scope.paths = [
      ...touched.map((path): Subject => `touched:${path}`),
      ...searched.map((path): Subject => `searched:${path}`),
    ];
  }
  if (retells) scope.retells = true;
  if (summarises !== undefined) scope.summarises = summarises;
  if (cwd === undefined) scope.unplaced = true;
  return scope;
}
