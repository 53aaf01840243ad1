import { randomUUID } from 'node:crypto';
import type { JsonObject } from '@weir/agents/json';
import { describeIssues, postedRow } from '@weir/shared/contracts/api';
import type { Machine } from '@weir/shared/platform/settings';
import { type Line, MAX_LINE_BYTES } from '../lines/line-splitter';
import { memberBytes } from '../lines/member-bytes';
import { BadLine, type ParsedLine, parseLine } from '../lines/parse-line';
import { isoTime } from '@weir/agents/iso-time';
import { markOf } from '../usage/mark';
import type { Row } from './row';
import { aboutSentRow } from './sent-scope';

/** Nothing is judged by `file` and `line`, and a sender may have a `File` of its own. */
const MEMBERS = Object.keys(postedRow.shape).filter((name) => name !== 'file' && name !== 'line');
const MAX_SENDER_CHARS = 128;
const PLACES = postedRow.pick({ cwd: true, paths: true });

/** A line in Weir's own format, as a sender posts it or an export holds it. */
export function sentRow(line: Line, parsed: ParsedLine, machine?: Machine): Row {
  refuseMisspelt(parsed.value);
  // Redacting a name would merge rows, or sessions, that their sender keeps apart.
  const original = parsed.isRedacted ? parseLine(line, false).value : parsed.value;
  const { id, source, session } = original;
  const result = postedRow.safeParse({ ...parsed.value, id, source, session });
  if (!result.success) throw new BadLine(`The line is not a row. ${describeIssues(result.error)}.`);
  const sent = result.data;

  const data = memberBytes(parsed.bytes, 'data')!;
  if (data.length > MAX_LINE_BYTES) throw BadLine.oversized();
  const time = isoTime(sent.time);
  if (time === null && sent.time != null) {
    throw new BadLine(
      'The time is not clear. Write it in ISO 8601 with a zone, such as 2026-03-01T09:30:00Z.',
    );
  }

  const cwd = sent.cwd || null;
  const paths = sent.paths ?? [];
  // It is judged by its places as they were written, since a directory may be named like a key.
  const written = (parsed.isRedacted && PLACES.safeParse(original).data) || sent;
  const rowId = sent.id?.toString() ?? randomUUID();
  return {
    id: rowId,
    key: rowId,
    isNew: sent.id == null,
    source: sent.source,
    machine: sent.machine ?? null,
    statedSender: statedSender(original, machine !== undefined),
    session: sent.session,
    cwd,
    time,
    type: sent.type ?? null,
    file: sent.file ?? undefined,
    line: sent.line ?? undefined,
    paths,
    data,
    ...aboutSentRow({ ...sent, cwd: written.cwd || null, paths: written.paths ?? [] }, machine),
    isRedacted: parsed.isRedacted,
    usage: markOf(sent.source, sent.session, rowId, sent.data),
  };
}

/** A forward sink names a sender where it must be kept apart. An export's file names one in every row. */
function statedSender({ weirSender, actor }: JsonObject, isFromFile: boolean): string | undefined {
  const stated = isFromFile ? actor : weirSender;
  return typeof stated === 'string' ? stated.slice(0, MAX_SENDER_CHARS) : undefined;
}

/** Unknown members are dropped, but a row that lost its `CWD` that way would escape its directory's rule. */
function refuseMisspelt(record: JsonObject): void {
  for (const name in record) {
    if (MEMBERS.includes(name)) continue;
    const meant = name.trim().toLowerCase();
    if (MEMBERS.includes(meant)) throw new BadLine(`The line is not a row. Spell "${name}" as "${meant}".`);
  }
}
