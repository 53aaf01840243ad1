import type { Transaction } from '@weir/shared/platform/database';
import { EventStore } from '@weir/shared/platform/events';
import { lookupKey } from '@weir/shared/platform/sealing';
import { partitionsOf, type Workspace } from '@weir/shared/contracts/workspace';
import { partitionOf } from '@weir/shared/store/tables';
import type { WriteAll } from '../../store/append/appender';
import type { Draft } from '../../rows/drafts/draft';
import { DraftBuilder } from '../../rows/drafts/draft-builder';
import { type RowPosition, runsStream } from '../model/events';
import { eventsOf } from '../model/events-of';
import type { RunRow } from '../model/run-rows';
import type { RunChange } from '../model/state';
import { project, runEvents } from '../projection/project';

export interface Decided {
  actor: string;
  change: RunChange;
  rows: RunRow[];
  /** Those of `rows` that were not in the store. It is set when they are stored. */
  added?: RunRow[];
}

/** Stores the rows, then the events that point to them, then the tables that follow from the events. */
export async function storeChanges(
  tx: Transaction,
  workspace: Workspace,
  decided: Decided[],
  write: WriteAll,
  now: string,
  held: Map<string, RowPosition>,
): Promise<void> {
  for (const one of decided) one.added = one.rows.filter(({ key }) => !held.has(key));
  const drafts = await draftsOf(decided);
  const seqs = await write(drafts);
  const places = new Map(held);
  drafts.forEach(({ rowKeys }, at) =>
    rowKeys.forEach((key, line) => places.set(key, { seq: seqs[at]!, line })),
  );

  const byPartition = partitionsOf(workspace).map((): ReturnType<typeof eventsOf> => []);
  for (const { change, rows } of decided) {
    const partition = partitionOf(lookupKey(change.run.id), workspace);
    const placed = rows.map(({ type, key }) => ({ type, place: places.get(key)! }));
    byPartition[partition]!.push(...eventsOf(change, placed, partition, now));
  }
  for (const [partition, events] of byPartition.entries()) {
    if (events.length > 0) await runEvents.append(tx, runsStream(partition), events);
  }
  await project(tx, byPartition.flat());
  await auditPins(tx, decided);
}

/** A run's own events name no actor, and are too many to search. */
async function auditPins(tx: Transaction, decided: Decided[]): Promise<void> {
  const pins = decided.flatMap(({ actor, change }) =>
    change.type === 'run-pinned'
      ? { type: change.pinned ? 'run-pinned' : 'run-unpinned', actor, run: change.run.id }
      : [],
  );
  if (pins.length > 0) await new EventStore('capture').append(tx, 'pins', pins);
}

/** A run's rows stay in order, and share a segment for as long as they have one actor. */
async function draftsOf(decided: Decided[]): Promise<Draft[]> {
  const builders: { actor: string; builder: DraftBuilder }[] = [];
  for (const { actor, added = [] } of decided.toSorted((one, other) =>
    one.change.run.id.localeCompare(other.change.run.id),
  )) {
    if (builders.at(-1)?.actor !== actor) builders.push({ actor, builder: new DraftBuilder(actor) });
    for (const row of added) builders.at(-1)!.builder.add(row);
  }
  return (await Promise.all(builders.map(({ builder }) => builder.take()))).flat();
}
