import type { SinkInfo } from '@weir/shared/contracts/api';
import { Problem } from '@weir/shared/contracts/problems';

export interface Sink extends SinkInfo {
  /** For each partition, the sequence number that it began after. */
  start: number[];
  /** In its objects' names since the latest restore, after which sequence numbers are used again. */
  era?: string;
  /** What its directory is known by. A sink from before marks has none until its directory has been seen. */
  mark?: string;
  /** In its folder's name, if it has taken over that of a sink with another name. */
  formerName?: string;
  /** It was to leave out earlier rows, and the database that knew which has been lost. It starts anew as its hold ends. */
  lateStart?: 'pending' | 'made';
  /** What a held sink goes back to, if that is a pause. */
  afterHold?: Pick<SinkInfo, 'awaitsConsent'>;
}

export interface Restore {
  era: string;
  at: string;
}

/** A hold is stored as a pause with a `restore`, and the audit trail shows it so. `endsHold` leaves the sink paused. */
type Switch = { type: 'sink-paused' | 'sink-resumed'; id: string; restore?: Restore; endsHold?: true };

export type SinkEvent = { actor: string } & (
  | { type: 'sink-added'; sink: Sink }
  | { type: 'sink-removed'; id: string }
  | { type: 'sink-marked'; id: string; mark: string }
  | { type: 'store-restored'; restore: Restore }
  | Switch
);

export interface Sinks {
  live: readonly Sink[];
  /** Their receipts stay. */
  removed: readonly Sink[];
  /** Until the first hold is ended, new sinks are held too. */
  unreviewed?: Restore;
}

export const NO_SINKS: Sinks = { live: [], removed: [] };

export function evolve(sinks: Sinks, event: SinkEvent): Sinks {
  const { live, removed, unreviewed } = sinks;
  if (event.type === 'store-restored') return { ...sinks, unreviewed: event.restore };
  if (event.type === 'sink-added') return { ...sinks, live: [...live, event.sink] };
  if (event.type === 'sink-marked')
    return {
      ...sinks,
      live: live.map((sink) => (sink.id === event.id ? { ...sink, mark: event.mark } : sink)),
    };
  if (event.type === 'sink-removed') {
    return {
      ...sinks,
      live: live.filter(({ id }) => id !== event.id),
      removed: [...removed, ...live.filter(({ id }) => id === event.id)],
    };
  }
  return {
    live: live.map((sink) => (sink.id === event.id ? switched(sink, event) : sink)),
    removed,
    unreviewed: event.type === 'sink-resumed' || event.endsHold ? undefined : unreviewed,
  };
}

function switched(sink: Sink, { type, restore, endsHold }: Switch): Sink {
  const { heldSince, afterHold, awaitsConsent, ...plain } = sink;
  if (restore) {
    const after = heldSince || !sink.paused ? afterHold : { awaitsConsent };
    return {
      ...plain,
      paused: true,
      heldSince: restore.at,
      era: restore.era,
      afterHold: after,
    };
  }
  const started = plain.lateStart ? { ...plain, lateStart: 'made' as const } : plain;
  if (type === 'sink-resumed') return { ...started, paused: false };
  if (endsHold) return { ...started, ...afterHold };
  return heldSince ? { ...sink, afterHold: {} } : { ...plain, paused: true };
}

export function holdSink({ id }: Sink, restore: Restore): SinkEvent {
  return { type: 'sink-paused', id, actor: 'restore', restore };
}

export function noSuchSink(): Problem {
  return new Problem(404, 'sink-not-found', 'There is no sink of that name. See "weir sink list".');
}

export function sinkNamed({ live }: Sinks, name: string): Sink {
  const sink = live.find((candidate) => candidate.name === name);
  if (!sink) throw noSuchSink();
  return sink;
}

export function setupOf(sink: Sink): string {
  const { name, target, format, only, sources, flushSeconds, credential, endpoint, region } = sink;
  return JSON.stringify([name, target, format, only, sources, flushSeconds, credential, endpoint, region]);
}

/** Adding the same sink again changes nothing, so a request whose reply was lost can be repeated. */
export function addSink(
  { live, unreviewed }: Sinks,
  sink: Sink,
  actor: string,
  hold = unreviewed,
): SinkEvent[] {
  const namesake = live.find(({ name }) => name === sink.name);
  if (!namesake && !live.some(({ id }) => id === sink.id))
    return [{ type: 'sink-added', sink, actor }, ...(hold ? [holdSink(sink, hold)] : [])];
  if (namesake && setupOf(namesake) === setupOf(sink)) return [];
  throw new Problem(
    409,
    'sink-exists',
    `There is another sink called ${sink.name}. Remove it, or choose a new name.`,
  );
}

export function setPaused(sinks: Sinks, name: string, paused: boolean, actor: string): SinkEvent[] {
  const sink = sinkNamed(sinks, name);
  if (!paused && sink.afterHold) return [{ type: 'sink-paused', id: sink.id, actor, endsHold: true }];
  // Pausing one that is held or awaits consent makes that a decision, which outlasts the hold or a later --yes.
  return sink.paused === paused && !sink.awaitsConsent && !sink.heldSince
    ? []
    : [{ type: paused ? 'sink-paused' : 'sink-resumed', id: sink.id, actor }];
}

export function removeSink(sinks: Sinks, name: string, actor: string): SinkEvent[] {
  return [{ type: 'sink-removed', id: sinkNamed(sinks, name).id, actor }];
}

export function infoOf({ start, era, mark, formerName, lateStart, afterHold, ...info }: Sink): SinkInfo {
  return info;
}

/** Under the target. The sink's random id keeps apart machines and sinks that share one. */
export function folderOf(
  { name, formerName = name, id }: Pick<Sink, 'name' | 'formerName' | 'id'>,
  holding: 'rows' | 'runs' = 'rows',
): string {
  return `${holding}/${formerName}-${id}`;
}
