import type { Client } from '@weir/agents/client';
import { clientOf, CLIENTS } from '@weir/agents/clients';
import { lastName } from '@weir/agents/file-names';
import type { JsonObject } from '@weir/agents/json';
import type { Machine } from '@weir/shared/platform/settings';
import { type Line, MAX_LINE_BYTES } from '../../rows/lines/line-splitter';
import { BadLine, type ParsedLine } from '../../rows/lines/parse-line';
import { redact } from '../../rows/redaction/redact';
import { isSentRow } from '../../rows/drafts/is-sent-row';
import type { Row } from '../../rows/drafts/row';
import { type LineIdentity, RowIds } from '../../rows/drafts/row-id';
import { pathsOfRow } from '../../rows/drafts/sent-scope';
import { markOf } from '../../rows/usage/mark';
import { LineScopes } from './line-scopes';
import type { OpenFile } from '../sources/open-file';
import type { FileFormat } from './file-format';
import type { RowMaker } from './row-maker';
import type { SideRows } from './side-rows';

/** What a row's `type` may be, so that any Weir takes the row back. */
const MAX_LABEL_CHARS = 512;

export async function rowMaker(
  format: FileFormat,
  file: OpenFile,
  machine: Machine,
  sideRows?: SideRows,
): Promise<RowMaker> {
  const client = clientOf(format.source ?? '');
  // Its schemas take longer to load than the rest of the reader.
  if (!client) return new (await import('./sent-rows')).SentRows(format, machine);
  const parents: string[] = [];
  const scopes = new LineScopes({
    onParent: (path) => parents.push(path),
    client,
    format,
    machine,
    file,
    sideFile: (name) => sideRows?.textOf(name),
  });
  const name = redact(client.sideFiles?.nameOf(file.path, format.firstSession) ?? lastName(file.path));
  return new TranscriptRows(client, scopes, format.strayed, machine, name, parents);
}

class TranscriptRows implements RowMaker {
  private readonly ids = new RowIds();

  constructor(
    private readonly client: Client,
    private readonly scopes: LineScopes,
    private strayed: string | undefined,
    private readonly machine: Machine,
    private readonly file: string,
    readonly parents: string[],
  ) {}

  rowOf(line: Line, parsed: ParsedLine, identity: LineIdentity): Row {
    if (line.bytes.length > MAX_LINE_BYTES) throw BadLine.oversized();
    this.refuseStray(parsed.value);
    const { facts, session, scope, context } = this.scopes.read(line, parsed);
    const { source } = this.client;
    const { id, key } = this.ids.of(source, session, identity, parsed);
    return {
      id,
      key,
      source,
      machine: this.machine.name,
      session,
      cwd: facts.cwd ?? null,
      time: facts.time,
      type: facts.type.slice(0, MAX_LABEL_CHARS),
      file: this.file,
      line: line.number,
      paths: pathsOfRow(facts),
      data: parsed.bytes,
      scope,
      context,
      isRedacted: parsed.isRedacted,
      sideFiles: facts.sideFiles,
      messageId: facts.messageId,
      origins: facts.origins,
      usage: markOf(source, session, id, parsed.value),
    };
  }

  salvage(line: Line): void {
    this.scopes.salvage(line);
  }

  save(): FileFormat {
    return { ...this.scopes.save(), strayed: this.strayed };
  }

  /** Where files of two formats were joined, the second's lines would be judged by the first's directory. */
  private refuseStray(record: JsonObject): void {
    const { client } = this;
    if (client.reader.recognises(record)) this.strayed = undefined;
    else if (isSentRow(record)) this.strayed = 'Weir row';
    else this.strayed = CLIENTS.find(({ reader }) => reader.recognises(record))?.source ?? this.strayed;
    if (this.strayed === undefined) return;
    throw new BadLine(
      `This is a ${this.strayed} line in a ${client.source} transcript. Give each format a file of its own.`,
    );
  }
}
