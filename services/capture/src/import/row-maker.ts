import { join, sep } from 'node:path';
import { nameInProject } from '@weir/agents/claude-code/session-files';
import type { JsonObject } from '@weir/agents/json';
import type { Subject } from '@weir/shared/privacy';
import type { Scope } from '@weir/shared/segments';
import type { Machine } from '@weir/shared/settings';
import { endsOf, type Line, MAX_LINE_BYTES } from '../lines/line-splitter';
import { BadLine, type ParsedLine, parseLine } from '../lines/parse-line';
import type { Dialect, LineFacts, LineReader } from '../readers/dialect';
import { DIALECTS } from '../readers/dialects';
import { hidesWords, redact } from '../redaction/redact';
import { isSentRow } from '../rows/is-sent-row';
import type { Row } from '../rows/row';
import { type LineIdentity, RowIds } from '../rows/row-id';
import { SEARCHED } from '../rows/sent-scope';
import { markOf } from '../usage/mark-of';
import { hiddenPlaces } from './hidden-places';
import type { FileFormat } from './reading';

/** What a row's `session` and `type` may be, so that any Weir takes the row back. */
const MAX_LABEL_CHARS = 512;

/** Turns one file's lines into rows. */
export interface RowMaker {
  rowOf(line: Line, parsed: ParsedLine, identity: LineIdentity): Row;
  salvage(line: Line): void;
  save(): FileFormat;
}

export async function rowMaker(format: FileFormat, path: string, machine: Machine): Promise<RowMaker> {
  const dialect = DIALECTS.find(({ source }) => source === format.source);
  // Its schemas take longer to load than the rest of the reader.
  if (!dialect) return new (await import('./sent-rows')).SentRows(format, machine.userHome);
  const reader = dialect.open({ home: machine.userHome }, format.reader);
  const file = redact(nameInProject(path, format.firstSession));
  return new TranscriptRows(dialect, reader, { ...format }, machine, ownTranscripts(path, machine), file);
}

class TranscriptRows implements RowMaker {
  private readonly ids = new RowIds();

  constructor(
    private readonly dialect: Dialect,
    private readonly reader: LineReader,
    private readonly format: FileFormat,
    private readonly machine: Machine,
    private readonly ownTranscripts: string,
    private readonly file: string,
  ) {}

  rowOf(line: Line, parsed: ParsedLine, identity: LineIdentity): Row {
    if (line.bytes.length > MAX_LINE_BYTES) throw BadLine.oversized();
    this.refuseStray(parsed.value);
    const facts = this.reader.read(parsed.value, parsed.isRedacted ? this.hiddenIn(line, parsed) : undefined);
    if (facts.cwd !== undefined) this.format.firstCwd = this.format.isUnplaced = undefined;
    const { source } = this.dialect;
    const session = (facts.session ?? this.format.firstSession).slice(0, MAX_LABEL_CHARS);
    const { id, key } = this.ids.of(source, session, identity, parsed);
    return {
      id,
      key,
      source,
      machine: this.machine.name,
      session,
      time: facts.time,
      type: facts.type.slice(0, MAX_LABEL_CHARS),
      file: this.file,
      line: line.number,
      paths:
        facts.searched.length === 0
          ? facts.touched
          : [...facts.touched, ...facts.searched.map((path) => path.replace(/[\\/]?$/, SEARCHED))],
      data: parsed.bytes,
      scope: this.scopeOf(facts),
      isRedacted: parsed.isRedacted,
      messageId: facts.messageId,
      origins: facts.origins,
      usage: markOf(source, session, id, parsed.value),
    };
  }

  salvage(line: Line): void {
    // The paths found here end up in later rows, so they must not hold a secret.
    this.reader.salvage(redact(endsOf(line.bytes).toString()));
  }

  save(): FileFormat {
    return { ...this.format, reader: this.reader.save() };
  }

  /** Copies of the reader look at the line with and without its secrets, so that this one never holds any. */
  private hiddenIn(line: Line, redacted: ParsedLine): string[] {
    if (!hidesWords(line.bytes.toString('latin1'))) return [];
    const saved = this.reader.save();
    const factsOf = ({ value }: ParsedLine): LineFacts =>
      this.dialect.open({ home: this.machine.userHome }, saved).read(value);
    try {
      return hiddenPlaces(factsOf(parseLine(line, false)), factsOf(redacted));
    } catch (error) {
      if (!(error instanceof BadLine)) throw error;
      // The damage was within a secret, and what else that held cannot be told.
      return ['/'];
    }
  }

  /** Where files of two formats were joined, the second's lines would be judged by the first's directory. */
  private refuseStray(record: JsonObject): void {
    const { dialect, format } = this;
    if (dialect.recognises(record)) format.strayed = undefined;
    else if (isSentRow(record)) format.strayed = 'Weir row';
    else format.strayed = DIALECTS.find((other) => other.recognises(record))?.source ?? format.strayed;
    if (format.strayed === undefined) return;
    throw new BadLine(
      `This is a ${format.strayed} line in a ${dialect.source} transcript. Give each format a file of its own.`,
    );
  }

  private scopeOf({ cwd = this.format.firstCwd, touched, searched, retells, summarises }: LineFacts): Scope {
    const scope: Scope = { cwd: cwd ?? null };
    if (touched.length + searched.length > 0) {
      scope.paths = [
        ...touched.map((path) => this.subjectOf('touched', path)),
        ...searched.map((path) => this.subjectOf('searched', path)),
      ];
    }
    if (retells) scope.retells = true;
    if (summarises !== undefined) scope.summarises = summarises;
    if (cwd === undefined) scope.unplaced = true;
    return scope;
  }

  private subjectOf(kind: 'touched' | 'searched', path: string): Subject {
    const isOwn = (path + sep).startsWith(this.ownTranscripts + sep) && !path.includes('..');
    return `${isOwn ? 'own-transcript' : kind}:${path}`;
  }
}

/** Claude Code keeps a folder for each project, with its memory and long tool results. Codex has only the file. */
function ownTranscripts(path: string, { transcriptRoots }: Machine): string {
  const projects = transcriptRoots
    .map((root) => join(root, 'projects') + sep)
    .find((folder) => path.startsWith(folder));
  return projects ? projects + path.slice(projects.length).split(sep)[0] : path;
}
