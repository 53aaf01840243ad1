import { asFollowing, type Ruling } from './ruling';

/** Something that is not plainly allowed, and when it first came into an agent's context. */
export interface Hold {
  ruling: Ruling;
  /** How many steps of its session a row must follow to come after it. */
  step: number;
  time: string;
}

interface Turn extends Omit<Hold, 'ruling'> {
  /** Of the directories that the turn has left, and of the one that it is in. */
  left: Hold[];
  current: Hold | undefined;
  /** That one has been erased, but what was shown there exposed the session, and still does. */
  wasOpen: boolean;
}

/** One agent's context, under the verdicts of one moment. It keeps the earliest hold for each cause. */
export class Thread {
  time = '';
  /** When it has written to other agents. */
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

  /** All that a copy of it would hold. */
  about(): Hold[] {
    return [...this.noted.values(), ...this.seen.values()];
  }

  /** What its model may repeat from then on. */
  exposed(): Hold[] {
    return [...this.seen.values()];
  }

  note(hold: Hold): void {
    keepEarliest(this.noted, hold);
  }

  /** Whether that was news. In a directory outside a sink's scope, what else lies outside exposes nothing. */
  expose(hold: Hold, isOutside = false): boolean {
    if (!isOutside) return keepEarliest(this.seen, hold);
    const { ruling } = hold;
    return ruling.class !== 'full' && this.expose({ ...hold, ruling: { ...ruling, outside: undefined } });
  }

  /** A session that works in a private directory is split row by row, so what it is shown there exposes nothing. */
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

  /** What it may have put into a prompt that was given at this time. Where clocks tie, its own order decides. */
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

/** Clocks step backwards, so the earliest step and the earliest time may be those of different holds. */
function keepEarliest(holds: Map<string, Hold>, hold: Hold): boolean {
  const name = `${hold.ruling.cause} ${hold.ruling.class} ${hold.ruling.outside}`;
  const known = holds.get(name);
  if (known && known.step <= hold.step && known.time <= hold.time) return false;
  const first = known && known.step <= hold.step ? known : hold;
  holds.set(name, { ...first, time: known && known.time < hold.time ? known.time : hold.time });
  return true;
}
