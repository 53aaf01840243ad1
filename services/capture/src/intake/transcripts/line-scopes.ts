import { existsSync } from 'node:fs';
import type { LineContext } from '@weir/agents/context';
import type { Subject } from '@weir/shared/contracts/privacy';
import type { Scope } from '@weir/shared/store/segments';
import { endsOf, type Line } from '../../rows/lines/line-splitter';
import { BadLine, type ParsedLine, parsedOrFault, parseLine } from '../../rows/lines/parse-line';
import type { LineFacts, LineReader } from '@weir/agents/reading/reader';
import { redact } from '../../rows/redaction/redact';
import { CopiedAnswers } from '../../rows/drafts/copied-answers';
import { addLinks, contextOf, withSlashes } from '../../rows/drafts/row-context';
import type { AgentLine } from './agent-files';
import { AgentReports } from './agent-reports';
import { hiddenPlaces } from './hidden-places';
import type { LineSource } from './line-source';
import { Waits } from './line-waits';
import type { OpenFile } from '../sources/open-file';
import type { FileFormat } from './file-format';
import { repositoryRoot } from './repository-root';
import { WrittenNames } from './written-names';

/** What a row's `session` may be, so that any Weir takes the row back. */
const MAX_SESSION_CHARS = 512;

export interface ScopedLine {
  facts: LineFacts;
  session: string;
  scope: Scope;
  context: LineContext;
}

/** Works out what each of one transcript's lines is about, for the judge. */
export class LineScopes {
  private readonly format: FileFormat;
  private readonly roots: string[];
  private readonly reader: LineReader;
  private readonly names: WrittenNames;
  private readonly answers: CopiedAnswers;
  private readonly waits: Waits;
  private readonly reports: AgentReports;
  private session: string | undefined;
  private repository: Subject | undefined;
  /** The prompt of the turn that a fork is copying. */
  private forkedAt: string | undefined;

  constructor(private readonly source: LineSource) {
    const { client, format, machine, sideFile, isElsewhere } = source;
    this.format = { ...format };
    this.roots = machine.transcriptRoots.map(withSlashes);
    this.waits = new Waits(source);
    this.reports = new AgentReports(source, (file) => this.agentLines(file));
    this.reader = client.reader.open(
      {
        home: machine.userHome,
        sideFile: (name) => this.names.noteRedacted(sideFile?.(name)),
        agentPlaces: (id, _report, isTold) =>
          this.reports.placesOf(id, this.session ?? format.firstSession, isTold),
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
    const { client } = this.source;
    this.waits.ifEarly(line, parsed);
    if (this.session === undefined) this.waits.forParents(parsed);
    this.reports.beginLine(client.reader.timeOf(parsed.value));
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
      client.source,
      scope,
      { session, line: parsed.value, roots: this.roots },
      facts.spelt,
    );

    this.answers.follow(context, parsed.bytes, !facts.sideFiles);
    this.reports.link(context, facts);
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
    if (!redacted.hidesWords) return [];
    const { client, machine } = this.source;
    const saved = this.reader.save();
    const factsOf = ({ value }: ParsedLine): LineFacts =>
      client.reader.open({ home: machine.userHome }, saved).read(value);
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

  /** Reads a sub-agent's file as its own import does. */
  private agentLines(file: OpenFile): (line: Line) => AgentLine | undefined {
    const { client, machine, sideFile, depth = 0 } = this.source;
    const format = { source: client.source, firstSession: this.session ?? this.format.firstSession };
    const scopes = new LineScopes({ client, format, machine, file, sideFile, depth: depth + 1 });
    let cwd: string | undefined;
    return (line) => {
      const parsed = parsedOrFault(line, true);
      if (parsed instanceof BadLine) return void scopes.salvage(line);
      const { facts, context } = scopes.read(line, parsed);
      const moves = facts.cwd !== undefined && facts.cwd !== cwd ? [(cwd = facts.cwd)] : [];
      const { touched, searched } = context.shows ? facts : { touched: [], searched: [] };
      const shown = facts.spelt ? touched.filter((path) => !facts.spelt!.includes(path)) : touched;
      const endsWork = client.reader.endsWork(parsed.value);
      const tells = moves.length + touched.length + searched.length > 0 || endsWork !== undefined;
      return tells ? { time: facts.time, touched: [...moves, ...shown], searched, endsWork } : undefined;
    };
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
