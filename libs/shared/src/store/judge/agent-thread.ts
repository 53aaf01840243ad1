import { asFollowing, type Ruling } from './ruling';

/** Something that is not plainly allowed, and when it first came into an agent's context. */
export interface Hold {
  ruling: Ruling;
  /** The hold applies to rows recorded after at least this many steps of the session. */
  step: number;
  time: string;
}

interface Turn extends Omit<Hold, 'ruling'> {
  /** Holds from the directories that the turn has left, and (`current`) from the one that it is in. */
  left: Hold[];
  current: Hold | undefined;
  /** The current directory is erased, but was open at the time, so what was shown there still exposes. */
  wasOpen: boolean;
}

/** One agent's context, under the verdicts of one moment. It keeps the earliest hold for each cause. */
export class AgentThread {
  time = '';
  /** The points at which this agent wrote to other agents. */
  readonly delegations: Omit<Hold, 'ruling'>[] = [];
  private readonly noted = new Map<string, Hold>();
  private readonly seen = new Map<string, Hold>();
  private readonly turns: Turn[] = [];

  get isInPrivate(): boolean {
    const turn = this.turns.at(-1);
    const here = turn?.current?.ruling.class;
    return (here === 'local-only' || here === 'ignore') && !turn!.wasOpen;
  }

  get isOutside(): boolean {
    return this.turns.at(-1)?.current?.ruling.outside === true;
  }

  /** Every hold that a copy of this agent's transcript would carry. */
  about(): Hold[] {
    return [...this.noted.values(), ...this.seen.values()];
  }

  /** The holds on what the model has seen, and so may repeat later. */
  exposed(): Hold[] {
    return [...this.seen.values()];
  }

  note(hold: Hold): void {
    keepEarliest(this.noted, hold);
  }

  /** Returns whether the hold is new. With `isOutside`, merely lying outside the sink's scope exposes nothing. */
  expose(hold: Hold, isOutside = false): boolean {
    if (!isOutside) return keepEarliest(this.seen, hold);
    const { ruling } = hold;
    return ruling.class !== 'full' && this.expose({ ...hold, ruling: { ...ruling, outside: undefined } });
  }

  /** In a private directory rows are withheld one by one, so what the agent is shown there exposes nothing. */
  show(hold: Hold): void {
    this.note(hold);
    if (!this.isInPrivate) this.expose(hold, this.isOutside);
  }

  moveTo(
    current: Hold | undefined,
    when: Omit<Hold, 'ruling'>,
    continuesTurn = false,
    wasOpen = false,
  ): void {
    if (current) this.note(current);
    const last = this.turns.at(-1);
    if (!current && !last?.current && !last?.left.length) return;
    const left = new Map<string, Hold>();
    if (continuesTurn) for (const hold of placesOf(last)) keepEarliest(left, hold);
    this.turns.push({ ...when, left: [...left.values()], current, wasOpen });
  }

  holdsAt(step: number): Ruling[] {
    if (this.seen.size === 0 && this.turns.length === 0) return [];
    const holds = [...this.exposed().filter((hold) => hold.step <= step), ...(this.turnAt(step)?.left ?? [])];
    return holds.sort((one, other) => one.step - other.step).map(({ ruling }) => asFollowing(ruling));
  }

  /** The holds that the agent may have passed into a prompt given at `time`. Equal times go by step order. */
  passedOn(time: string | undefined): Hold[] {
    const last = this.delegations.findLast((one) => time === undefined || one.time <= time);
    const isBefore = (one: Omit<Hold, 'ruling'>): boolean =>
      one.time === (time ?? '') ? !last || one.step <= last.step : time === undefined || one.time < time;
    return [...this.exposed().filter(isBefore), ...placesOf(this.turns.findLast(isBefore))];
  }

  private turnAt(step: number): Turn | undefined {
    let [low, high] = [0, this.turns.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.turns[middle]!.step <= step) low = middle + 1;
      else high = middle;
    }
    return this.turns[low - 1];
  }
}

function placesOf(turn: Turn | undefined): Hold[] {
  return turn ? [...turn.left, ...(turn.current ? [turn.current] : [])] : [];
}

/** Clocks can go backwards, so the earliest step and the earliest time are kept separately. */
function keepEarliest(holds: Map<string, Hold>, hold: Hold): boolean {
  const name = `${hold.ruling.cause} ${hold.ruling.class} ${hold.ruling.outside}`;
  const known = holds.get(name);
  if (known && known.step <= hold.step && known.time <= hold.time) return false;
  const first = known && known.step <= hold.step ? known : hold;
  holds.set(name, { ...first, time: known && known.time < hold.time ? known.time : hold.time });
  return true;
}
