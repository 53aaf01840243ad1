import { basename } from 'node:path';
import type { Client } from '@weir/agents/client';
import { CLIENTS } from '@weir/agents/clients';
import { STORAGES } from '@weir/agents/storage';
import type { JsonObject } from '@weir/agents/json';
import { type Line, LineSplitter } from '../../rows/lines/line-splitter';
import { BadLine, mayStillGrow, parsedOrFault } from '../../rows/lines/parse-line';
import type { LineReader, ReaderContext } from '@weir/agents/reading/reader';
import { isSentRow } from '../../rows/drafts/is-sent-row';
import { recordsOf } from './line-parts';
import type { OpenFile } from '../sources/open-file';
import type { FileFormat } from '../transcripts/file-format';

const CLIENTS_WITH_LINES = CLIENTS.filter(({ reader }) => reader.storage === 'json-lines');
const SURVEY_CHUNK_BYTES = 16 * 1024;
/** A file with this many records, and none that Weir knows, is something else. */
const MAX_UNKNOWN_RECORDS = 1000;
const MAX_AGENT_CHARS = 128;

export interface Survey {
  /** Undefined if no line belongs to a known format. */
  format?: FileFormat;
  /** The non-blank lines that were looked at: all of them, when no cwd was found. */
  lines: number;
  /** Every line so far could open a transcript that is still being written. */
  mayBeUnfinished: boolean;
  hasRecords: boolean;
  firstFault?: { line: number; reason: string };
}

/** Reads a file until it has shown its format, session and first cwd, so that no line has to wait in memory. */
export async function survey(file: OpenFile, context: ReaderContext, redacts: boolean): Promise<Survey> {
  const result: Survey = { lines: 0, mayBeUnfinished: true, hasRecords: false };
  let found: { client: Client; reader: LineReader } | undefined;
  let session: string | undefined;
  let agent = '';
  let unknownRecords = 0;

  const formatWith = (firstCwd?: string): FileFormat | undefined =>
    found && {
      source: found.client.source,
      firstSession: session ?? sessionFromName(file.path),
      agent,
      ...(firstCwd === undefined ? { isUnplaced: true } : { firstCwd }),
    };

  for await (const record of readRecords(file, redacts, result)) {
    if (!found) {
      if (isSentRow(record)) return { ...result, format: { source: null, firstSession: '' } };
      const client = CLIENTS_WITH_LINES.find(({ reader }) => reader.recognises(record));
      if (!client) {
        result.mayBeUnfinished &&= typeof record.type === 'string' && unknownRecords < MAX_UNKNOWN_RECORDS;
        if (++unknownRecords > MAX_UNKNOWN_RECORDS) return result;
        continue;
      }
      found = { client, reader: client.reader.open(context) };
    }
    const facts = found.reader.read(record);
    session ??= facts.session;
    agent ||= found.client.reader.agentOfFile(record)?.slice(0, MAX_AGENT_CHARS) ?? '';
    if (facts.cwd !== undefined) return { ...result, format: formatWith(facts.cwd) };
  }
  return { ...result, format: formatWith() };
}

async function* readRecords(file: OpenFile, redacts: boolean, result: Survey): AsyncGenerator<JsonObject> {
  for await (const line of readLines(file, SURVEY_CHUNK_BYTES)) {
    result.lines++;
    const whole = parsedOrFault(line, redacts);
    const parts = whole instanceof BadLine ? recordsOf(line) : undefined;
    for (const part of parts ?? [line]) {
      const parsed = parts ? parsedOrFault(part, redacts) : whole;
      if (parsed instanceof BadLine) {
        result.firstFault ??= { line: line.number, reason: parsed.message };
        result.mayBeUnfinished &&= mayStillGrow(part);
      } else {
        result.hasRecords = true;
        yield parsed.value;
      }
    }
  }
}

export async function* readLines(file: OpenFile, chunkBytes?: number): AsyncGenerator<Line> {
  const splitter = new LineSplitter();
  for await (const chunk of file.chunks(0, chunkBytes)) yield* splitter.push(chunk);
  if (!file.isCutShort) yield* splitter.end();
}

/** Clients end a transcript's name with its session id. */
function sessionFromName(path: string): string {
  const stem = basename(path).replace(STORAGES['json-lines'], '');
  return /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.exec(stem)?.[0] ?? stem;
}
