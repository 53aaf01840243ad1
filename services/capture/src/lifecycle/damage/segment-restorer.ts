import { Injectable } from '@nestjs/common';
import type { Repair } from '@weir/shared/contracts/api';
import { Database, type Transaction } from '@weir/shared/platform/database';
import { partitionOf, segmentsOfSession, SegmentWriter } from '@weir/shared/store/tables';
import { partKeyOf, partsOf, readSessionParts, type SessionFacts } from '@weir/shared/store/sessions';
import { segmentAt } from '@weir/shared/store/damage';
import { DataKey } from '@weir/shared/platform/sealing';
import type { SegmentIndex } from '@weir/shared/store/segments';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { KnownRows } from '../../store/append/known-rows';
import { type Draft, sealRows } from '../../rows/drafts/draft';
import {
  type SegmentRemnant,
  type DamageNote,
  DamageNotes,
  putBackSegment,
  readDamaged,
} from '@weir/shared/store/repair';
import { MissingRows } from '../../store/append/missing-rows';
import { type UnreadableSegment, stretchFor, strictIndexOf } from './refill';
import { formsOf, RowSources } from './row-sources';

export type Restored = Pick<Repair, 'how' | 'isStricter'> & { note: DamageNote };

interface NotedHole extends UnreadableSegment, SegmentRemnant {
  note: DamageNote;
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
    return { note, seq, ...(await readDamaged(tx, this.dataKey, { partition, seq }, note.part === 'index')) };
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
      await putBackSegment(tx, this.dataKey, { partition, seq }, { ...sealed, sessionKey });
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
