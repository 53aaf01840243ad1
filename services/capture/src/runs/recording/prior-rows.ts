import { Injectable } from '@nestjs/common';
import type { Transaction } from '@weir/shared/platform/database';
import { partKeyOf, sessionKeyIn } from '@weir/shared/store/sessions';
import { segmentsOfSession } from '@weir/shared/store/tables';
import { damagedData, DataKey } from '@weir/shared/platform/sealing';
import { RUN_SOURCE, type SegmentIndex } from '@weir/shared/store/segments';
import { KnownRows } from '../../store/append/known-rows';
import type { RowPosition } from '../model/events';
import type { Decided } from './store-changes';

const LEADING_ID = /^\{"id":"([^"]*)"/;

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
    if (wanted.size === 0) return;
    for await (const { seq, index, lines } of segmentsOfSession(tx, this.dataKey, sessionKeyIn(partKey))) {
      if (index && (index.source !== RUN_SOURCE || partKeyOf(index) !== partKey)) continue;
      if (!lines) throw damagedData();
      for (const [line, text] of lines.entries()) {
        const id = LEADING_ID.exec(text.toString('latin1'))?.[1];
        if (id !== undefined && wanted.delete(id)) places.set(id, { seq, line });
      }
      if (wanted.size === 0) return;
    }
  }
}
