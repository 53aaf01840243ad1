import type { Transaction } from '../database';
import type { EventStore } from './event-store';

export interface Versioned<State> {
  version: number;
  state: State;
}

export interface Folded<State> extends Versioned<State> {
  /** The stamp of the last event, or 0. */
  stamp: number;
}

/**
 * State folded from one stream of each workspace. Every load reads the new events, and checks the last one already
 * folded, because a failover or a restore may have lost that event and given its number to another.
 */
export class Aggregate<State, Event extends { type: string }> {
  private readonly folded = new Map<string, Folded<State>>();

  constructor(
    private readonly events: EventStore<Event>,
    private readonly stream: string,
    private readonly initial: State,
    private readonly evolve: (state: State, event: Event) => State,
  ) {}

  /** Not for use after `decide` in the same transaction, which may yet roll back. */
  async load(tx: Transaction): Promise<Folded<State>> {
    const empty = { version: 0, stamp: 0, state: this.initial };
    let current = this.folded.get(tx.workspaceId) ?? empty;
    let events = await this.events.readStamped(tx, this.stream, current.version);
    if (current.version > 0 && events.shift()?.stamp !== current.stamp)
      [current, events] = [empty, await this.events.readStamped(tx, this.stream, 0)];
    for (const { seq, stamp, event } of events)
      current = { version: seq, stamp, state: this.evolve(current.state, event) };
    this.folded.set(tx.workspaceId, current);
    return current;
  }

  /** Appends the events that `decision` makes of the current state. */
  async decide(
    tx: Transaction,
    decision: (state: State) => Event[],
  ): Promise<Versioned<State> & { before: State }> {
    await this.events.lock(tx, this.stream);
    const { state: before } = await this.load(tx);
    const events = decision(before);
    const version = await this.events.append(tx, this.stream, events);
    return { version, before, state: events.reduce(this.evolve, before) };
  }
}
