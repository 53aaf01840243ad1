import { Injectable } from '@nestjs/common';
import type { Repair } from '@weir/shared/contracts/api';
import { byteaArray, Database, type Transaction } from '@weir/shared/platform/database';
import {
  type HeadRow,
  openHead,
  partitionOf,
  rowsStream,
  SEGMENT_HEAD,
  SEGMENT_KEY,
  segmentsOfSession,
  SegmentWriter,
} from '@weir/shared/store/tables';
import { partKeyOf, partsOf, readSessionParts, type SessionFacts } from '@weir/shared/store/sessions';
import { readable, segmentAt } from '@weir/shared/store/damage';
import { DataKey } from '@weir/shared/platform/sealing';
import { eachLine, openBody, sealIndex, type SegmentIndex } from '@weir/shared/store/segments';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { KnownRows } from '../../store/append/known-rows';
import { type Draft, sealRows } from '../../rows/drafts/draft';
import { DamageNotes, type DamageNote } from './damage-notes';
import { MissingRows } from '../../store/append/missing-rows';
import { type UnreadableSegment, stretchFor, strictIndexOf } from './refill';
import { formsOf, RowSources } from './row-sources';

const MINE = 'workspace_id = tenancy.tenant()';
const STORED = `SELECT ${SEGMENT_HEAD}, bytes, ${readable('body')} AS body FROM capture.segments WHERE ${MINE} AND partition = $1 AND seq = $2`;
const APPENDED = `SELECT event FROM capture.events WHERE ${MINE} AND stream = $1 AND seq = $2`;
/** Keeps the segment's number and time, so that no sink takes it for new, and retention counts as before. */
const PUT_BACK = `
  INSERT INTO capture.segments (partition, seq, appended_at, session_key, rows, bytes, wrapped_key, sealed_index, body)
  SELECT $1, seq, at, $4, $5, $6, ($7::bytea[])[1], ($7::bytea[])[2], ($7::bytea[])[3]
  FROM capture.events WHERE ${MINE} AND stream = $2 AND seq = $3
  ON CONFLICT (workspace_id, partition, seq) DO UPDATE SET rows = excluded.rows, bytes = excluded.bytes,
    wrapped_key = excluded.wrapped_key, sealed_index = excluded.sealed_index, body = excluded.body, sealed_usage = NULL`;

export type Restored = Pick<Repair, 'how' | 'isStricter'> & { note: DamageNote };

interface NotedHole extends UnreadableSegment {
  note: DamageNote;
  /** Its row count when it was first stored. */
  appendedRows: number;
  /** Its lines, if only its index is damaged. */
  lines?: Buffer[];
}

interface SessionPart {
  key: string;
  facts: SessionFacts;
  missing: MissingRows;
}

/** Refills damaged and vanished segments with exactly the rows that they had. */
@Injectable()
export class SegmentRestorer {
  constructor(
    private readonly database: Database,
    private readonly dataKey: DataKey,
    private readonly writer: SegmentWriter,
    private readonly knownRows: KnownRows,
    private readonly sources: RowSources,
    private readonly notes: DamageNotes,
  ) {}

  /** `notes` cover the session's own segments, and vanished ones that may have belonged to it. */
  async restore(
    workspace: Workspace,
    sessionKey: string,
    notes: DamageNote[],
    drafts: Draft[],
  ): Promise<Restored[]> {
    const partition = partitionOf(sessionKey, workspace);
    const { holes, parts } = await this.database.transaction(workspace.id, async (tx) => {
      await this.writer.lock(tx, [partition]);
      const holes: NotedHole[] = [];
      for (const note of notes) holes.push(await this.holeOf(tx, note));
      return { holes, parts: await this.partsOf(tx, sessionKey) };
    });
    const restored: Restored[] = [];
    const left = new Set(holes);
    // The segments that most is known about get their rows first.
    const rank = ({ lines, index }: NotedHole): number => (lines ? 0 : index ? 1 : 2);
    for (const hole of holes.toSorted((one, other) => rank(one) - rank(other))) {
      const twins = [...left].filter(({ rows, bytes }) => rows === hole.rows && bytes === hole.bytes).length;
      for await (const [how, lines] of this.copiesOf(workspace, sessionKey, hole, drafts)) {
        // Segments of equal size can be told apart only by order, so the copy must have the rows of them all.
        const [found] = parts.flatMap((part) => stretchesIn(part, hole, lines, hole.lines ? 1 : twins));
        if (!found) continue;
        if (!(await this.putBack(workspace, sessionKey, hole, found.part, found.lines))) break;
        found.part.missing.addPresent(found.lines);
        left.delete(hole);
        restored.push({ note: { ...hole.note, sessionKey }, how, isStricter: !hole.index });
        break;
      }
    }
    return restored;
  }

  private async *copiesOf(
    workspace: Workspace,
    sessionKey: string,
    { note, lines }: NotedHole,
    drafts: Draft[],
  ): AsyncGenerator<[Repair['how'], Buffer[]]> {
    if (lines) yield ['rebuilt', lines];
    for await (const form of formsOf(drafts)) yield ['transcripts', form];
    for await (const copy of this.sources.sinkCopies({ workspace, sessionKey, ...segmentAt(note.place) }))
      yield ['sink', copy];
  }

  private async holeOf(tx: Transaction, note: DamageNote): Promise<NotedHole> {
    const { partition, seq } = segmentAt(note.place);
    const [appended] = await tx.query<{ event: Pick<UnreadableSegment, 'rows' | 'bytes'> }>(APPENDED, [
      rowsStream(partition),
      seq,
    ]);
    const [stored] = await tx.query<HeadRow & { bytes: number; body: Buffer }>(STORED, [partition, seq]);
    const { rows, bytes } = stored ?? appended!.event;
    const hole: NotedHole = { note, seq, rows, bytes, appendedRows: appended!.event.rows };
    if (!stored) return hole;
    hole.index = (await openHead(tx, this.dataKey, stored))?.index;
    if (note.part !== 'index') return hole;
    const key = this.dataKey.unseal(tx.workspaceId, SEGMENT_KEY, stored.wrapped_key);
    return {
      ...hole,
      lines: await openBody(key, stored.body, bytes).then(
        (body) => [...eachLine(body)],
        () => undefined,
      ),
    };
  }

  private async partsOf(tx: Transaction, sessionKey: string): Promise<SessionPart[]> {
    const facts = await readSessionParts(tx, this.dataKey, [sessionKey]);
    const keys = partsOf(sessionKey, facts).filter((key) => facts.has(key));
    const parts = Array.from(await this.knownRows.load(tx, keys), ([key, known]) => ({
      key,
      facts: facts.get(key)!,
      missing: new MissingRows(known, (source, id) => this.knownRows.erasedIn(known, source)(id)),
    }));
    for await (const { index, lines = [] } of segmentsOfSession(tx, this.dataKey, sessionKey))
      parts.find(({ key }) => index && key === partKeyOf(index))?.missing.addPresent(lines);
    return parts;
  }

  /** False if the segment has meanwhile been erased, or repaired by another process. */
  private async putBack(
    workspace: Workspace,
    sessionKey: string,
    hole: NotedHole,
    { key, facts }: SessionPart,
    lines: Buffer[],
  ): Promise<boolean> {
    const index: SegmentIndex = hole.index ?? {
      // Reserve two old scopes a row, because an upgrade can give each row a second one.
      ...strictIndexOf(lines, facts.steps?.length, 2 * hole.appendedRows),
      sender: key === sessionKey ? facts.part?.senders?.[0] : key.slice(sessionKey.length),
      isGuest: key !== sessionKey || undefined,
      ...(facts.isOutdated && { version: 0 }),
    };
    const sealed = await sealRows(index, lines.length, Buffer.concat(lines));
    const { partition, seq } = segmentAt(hole.note.place);
    return this.database.transaction(workspace.id, async (tx) => {
      await this.writer.lock(tx, [partition]);
      if (!(await this.notes.clear(tx, hole.note))) return false;
      if ((await this.writer.readFacts(tx, [key])).get(key)?.erased === 'wholly') return false;
      const parts = [
        this.dataKey.seal(workspace.id, SEGMENT_KEY, sealed.key),
        sealIndex(sealed.key, index),
        sealed.body,
      ];
      await tx.query(PUT_BACK, [
        partition,
        rowsStream(partition),
        seq,
        sessionKey,
        sealed.rows,
        sealed.bytes,
        byteaArray(parts),
      ]);
      return true;
    });
  }
}

function stretchesIn(
  part: SessionPart,
  hole: UnreadableSegment,
  lines: Buffer[],
  twins: number,
): { part: SessionPart; lines: Buffer[] }[] {
  if (hole.index && partKeyOf(hole.index) !== part.key) return [];
  return part.missing.among(lines, hole.index).flatMap((missing) => {
    const stretch = missing.length >= twins * hole.rows && stretchFor(hole, missing);
    return stretch ? { part, lines: stretch } : [];
  });
}
