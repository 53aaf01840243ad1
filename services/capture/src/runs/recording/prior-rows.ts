import { Injectable } from '@nestjs/common';
import type { Transaction } from '@weir/shared/platform/database';
import { partKeyOf, sessionKeyIn } from '@weir/shared/store/sessions';
import { SEGMENT_KEY } from '@weir/shared/store/tables';
import { DataKey } from '@weir/shared/platform/sealing';
import { openBody, openIndex, RUN_SOURCE, type SegmentIndex } from '@weir/shared/store/segments';
import { KnownRows } from '../../store/append/known-rows';
import type { RowPosition } from '../model/events';
import type { Decided } from './store-changes';

const NEXT_SEGMENT = `
  SELECT seq, bytes, wrapped_key, sealed_index, body FROM capture.segments
  WHERE workspace_id = tenancy.tenant() AND session_key = $1 AND seq > $2 ORDER BY seq LIMIT 1`;
const LEADING_ID = /^\{"id":"([^"]*)"/;

type Segment = Record<'seq' | 'bytes', number> & Record<'wrapped_key' | 'sealed_index' | 'body', Buffer>;

/** An imported run's ids come from its content, so an export of it may have brought its rows before its files. */
@Injectable()
export class PriorRows {
  constructor(
    private readonly knownRows: KnownRows,
    private readonly dataKey: DataKey,
  ) {}

  /** Where those of the rows are that are stored already, by key. Call it with the runs' partitions locked. */
  async among(tx: Transaction, decided: Decided[], homes: SegmentIndex[]): Promise<Map<string, RowPosition>> {
    const imported = decided.filter(({ change }) => change.run.manifest === null);
    const runs = new Map(imported.map(({ change }) => [change.run.id, new Set<string>()]));
    const partKeys = new Map(
      homes.filter(({ session }) => runs.has(session)).map((home) => [home.session, partKeyOf(home)]),
    );
    const known = await this.knownRows.load(tx, [...partKeys.values()]);
    for (const { change, rows } of imported) {
      const session = known.get(partKeys.get(change.run.id)!)!;
      for (const { key } of rows)
        if (session.stateOf(RUN_SOURCE, key) === 'stored') runs.get(change.run.id)!.add(key);
    }
    const places = new Map<string, RowPosition>();
    for (const [run, keys] of runs) await this.locate(tx, partKeys.get(run)!, keys, places);
    return places;
  }

  private async locate(
    tx: Transaction,
    partKey: string,
    wanted: Set<string>,
    places: Map<string, RowPosition>,
  ): Promise<void> {
    for (let seq = 0; wanted.size > 0;) {
      const [segment] = await tx.query<Segment>(NEXT_SEGMENT, [sessionKeyIn(partKey), seq]);
      if (!segment) return;
      ({ seq } = segment);
      const key = this.dataKey.unseal(tx.workspaceId, SEGMENT_KEY, segment.wrapped_key);
      const index = openIndex(key, segment.sealed_index);
      if (index.source !== RUN_SOURCE || partKeyOf(index) !== partKey) continue;
      const lines = (await openBody(key, segment.body, segment.bytes)).toString('latin1').split('\n');
      for (const [line, text] of lines.entries()) {
        const id = LEADING_ID.exec(text)?.[1];
        if (id !== undefined && wanted.delete(id)) places.set(id, { seq, line });
      }
    }
  }
}
