import { isDeepStrictEqual } from 'node:util';
import { Exposures } from './exposures';
import { Fate } from './fate';
import type { Delivery, Event, EventOf, History, Row, Span, Violation, Watermark } from './history';
import { lineageOf, placesOf, Rules, upwards } from './rules';
import { groupBy, Spans } from './spans';

type Finding = [kind: Violation['kind'], message: string];

export interface Verdict {
  violations: Violation[];
  /** How much the history put to the test, counted once for each sink. A test should insist on some of each. */
  rows: {
    /** Had to arrive. */
    owed: number;
    /** Were stored and never arrived, with a rule or an erasure to account for it. */
    withheld: number;
    /** Those of them that only an earlier row's exposure accounts for. */
    exposed: number;
    arrived: number;
  };
}

/** Holds a history to docs/internals/guarantees.md. It knows nothing of how Weir works. */
export function check({ sinks, events, copies }: History): Verdict {
  const rules = new Rules(only('rule', events));
  const fates = fatesOf(events, rules);
  const exposures = new Exposures([...fates.values()], rules);
  const verdict: Verdict = { violations: [], rows: { owed: 0, withheld: 0, exposed: 0, arrived: 0 } };
  const bySink = groupBy(events, (event) => ('sink' in event ? event.sink : undefined));
  for (const sink of bySink.keys())
    if (sink !== undefined && !(sink in sinks))
      throw new Error(`The history does not list the sink ${sink}.`);

  for (const [sink, promise] of Object.entries(sinks)) {
    const own = bySink.get(sink) ?? [];
    const deliveries = only('delivery', own).sort((one, other) => one.begun - other.begun);
    const findings = [
      ...wrongDeliveries(deliveries, promise === 'once', fates, rules, exposures),
      ...wrongArrivals(deliveries, own, fates, exposures, verdict.rows),
      ...(copies ? unlistedCopies(deliveries, fates, new Set(copies)) : []),
      ...wrongWatermarks(only('watermark', own)),
    ];
    for (const [kind, message] of findings) verdict.violations.push({ kind, sink, message });
  }
  return verdict;
}

function fatesOf(events: Event[], rules: Rules): Map<string, Fate> {
  const erasures = groupBy(only('erasure', events), ({ kind, target }) => `${kind} ${target}`);
  const tries = only('post', events).flatMap((post) => post.rows.map((row) => ({ post, row })));
  const fates = new Map<string, Fate>();
  for (const [id, ofRow] of groupBy(tries, ({ row }) => row.id)) {
    const { row } = ofRow[0]!;
    const directories = placesOf(row).flatMap(upwards);
    const names = [
      ...lineageOf(row).map((session) => `session ${session}`),
      ...directories.map((directory) => `directory ${directory}`),
    ];
    const naming = names.flatMap((name) => erasures.get(name) ?? []);
    const posts = ofRow.map(({ post }) => post);
    fates.set(id, new Fate(row, posts, naming, rules));
  }
  return fates;
}

/** What arrived and should not have. */
function* wrongDeliveries(
  deliveries: Delivery[],
  isOnce: boolean,
  fates: Map<string, Fate>,
  rules: Rules,
  exposures: Exposures,
): Generator<Finding> {
  const holders = new Map<string, Delivery>();
  const byId = new Map<string, Delivery>();
  for (const delivery of deliveries) {
    const namesake = byId.get(delivery.id);
    if (namesake && !isDeepStrictEqual(namesake.rows, delivery.rows))
      yield ['id-reused', `${named(delivery)} had other rows at ${when(namesake)}.`];
    byId.set(delivery.id, delivery);

    for (const row of delivery.rows) {
      const finding = (kind: Violation['kind'], why: string): Finding => [
        kind,
        `Row ${row.id} in ${named(delivery)} ${why}.`,
      ];
      const holder = holders.get(row.id);
      if (holder && (isOnce || holder === delivery)) yield finding('doubled', `is also in ${named(holder)}`);
      holders.set(row.id, delivery);

      const fate = fates.get(row.id);
      if (!fate?.tries.some(({ begun }) => begun <= delivery.ended)) {
        yield finding('invented', 'had not been posted, or was refused');
        continue;
      }
      if (!isDeepStrictEqual(contentOf(row), contentOf(fate.row)))
        yield finding('altered', `is ${JSON.stringify(row)}, and was ${JSON.stringify(fate.row)}`);
      const { loosest } = rules.classOf(fate.row, delivery);
      if (loosest !== 'full') yield finding('past-rule', `was ${loosest} by then`);
      const cause = exposures.surely(fate, delivery);
      if (fate.storedFrom > delivery.ended)
        yield finding('ignored-but-sent', 'was ignore when it was posted');
      else if (cause)
        yield finding('past-exposure', `came after ${cause.id}, which touched something private`);
      const erasure = fate.erasedBefore(delivery);
      if (erasure) yield finding('past-erasure', `was erased with ${erasure.target} at ${when(erasure)}`);
    }
  }
}

/** What did not arrive when it should have. The history's end counts as the sink's last catching up. */
function* wrongArrivals(
  deliveries: Delivery[],
  events: Event[],
  fates: Map<string, Fate>,
  exposures: Exposures,
  counts: Verdict['rows'],
): Generator<Finding> {
  const arrivals = new Map<string, Delivery>();
  for (const delivery of deliveries.toReversed())
    for (const { id } of delivery.rows) arrivals.set(id, delivery);
  const caughtUp = new Spans(only('caught-up', events));
  const backfills = only('backfill', events);
  const backfilling = new Spans(backfills);
  counts.arrived += arrivals.size;

  for (const [id, fate] of fates) {
    if (fate.storedBy === Infinity) continue;
    const arrival = arrivals.get(id);
    const passedBy = caughtUp.firstEndAfter(fate.storedBy);
    const chances = [
      { begun: fate.storedFrom, ended: passedBy },
      ...backfills.filter(({ begun, outcome }) => outcome === 'returned' && begun > passedBy),
    ];
    const allowed = chances.filter((chance) => fate.isOwed(chance));
    const [due] = allowed
      .filter((chance) => !exposures.maybe(fate, chance))
      .map(({ ended }) => ended)
      .sort((one, other) => one - other);

    if (due !== undefined) counts.owed++;
    else if (!arrival) counts.withheld++;
    if (!arrival && allowed.some((chance) => exposures.surely(fate, chance))) counts.exposed++;
    if (due !== undefined && (!arrival || arrival.begun > due))
      yield ['lost', `Row ${id} was allowed, and had not arrived by ${due === Infinity ? 'the end' : due}.`];
    else if (arrival && arrival.begun > passedBy && !backfilling.overlap(arrival))
      yield [
        'sent-after-passed',
        `Row ${id} was passed by ${passedBy}, and came unasked in ${named(arrival)}.`,
      ];
  }
}

function* unlistedCopies(
  deliveries: Delivery[],
  fates: Map<string, Fate>,
  listed: Set<string>,
): Generator<Finding> {
  for (const delivery of deliveries.filter(({ id }) => !listed.has(id))) {
    const erased = delivery.rows.find(({ id }) =>
      fates.get(id)?.erasedBefore({ ...delivery, begun: Infinity }),
    );
    if (erased)
      yield ['copy-unlisted', `${named(delivery)} holds the erased row ${erased.id}, and no record says so.`];
  }
}

function* wrongWatermarks(readings: Watermark[]): Generator<Finding> {
  if (readings.length === 0) yield ['watermark-stuck', 'No watermark was read.'];
  for (const [partition, ofLane] of groupBy(readings, (reading) => reading.partition)) {
    const byEnd = ofLane.toSorted((one, other) => one.ended - other.ended);
    let [ended, highest] = [0, -Infinity];
    for (const reading of ofLane.sort((one, other) => one.begun - other.begun)) {
      while (byEnd[ended]!.ended < reading.begun) highest = Math.max(highest, byEnd[ended++]!.seq);
      if (reading.seq < highest)
        yield [
          'watermark-went-back',
          `Partition ${partition} went from ${highest} to ${reading.seq} at ${when(reading)}.`,
        ];
    }
    const { seq, head } = ofLane.at(-1)!;
    if (seq !== head)
      yield ['watermark-stuck', `Partition ${partition} ended at ${seq}, and its head is ${head}.`];
  }
}

function only<Type extends Event['type']>(type: Type, events: Event[]): EventOf<Type>[] {
  return events.filter((event): event is EventOf<Type> => event.type === type);
}

function contentOf({ source, session, cwd, paths, data }: Row): unknown[] {
  return [source, session, cwd ?? null, paths ?? [], data];
}

function named(delivery: Delivery): string {
  return `${delivery.id} (${when(delivery)})`;
}

function when({ begun, ended }: Span): string {
  return begun === ended ? String(begun) : `${begun} to ${ended}`;
}
