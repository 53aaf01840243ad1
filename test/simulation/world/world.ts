import type { Event } from '../../checker';
import { Random } from '../engine/random';
import { type Process, Scheduler } from '../engine/scheduler';

/** Each with its greatest chance at each place where it can strike. */
export const FAULTS = {
  'crash at any moment': 0.5,
  'crash after a commit': 0.02,
  'crash after sending to a sink': 0.15,
  'crash with a file half-written': 0.3,
  'freeze past a lease': 0.03,
  'transaction refused': 0.02,
  'transaction rolled back at its end': 0.04,
  'reply to a commit lost': 0.05,
  'reply to a client lost': 0.3,
  'question lost': 0.04,
  'question repeated late': 0.1,
  'answer lost': 0.04,
  'publishing refused': 0.2,
  'reply to publishing lost': 0.2,
  'log message lost': 0.3,
  'log message repeated': 0.3,
  'log message late': 0.3,
  'log wiped': 0.1,
  'notice lost': 0.3,
  'disk error': 0.04,
  'sink unreachable': 0.15,
  'sink answers 503': 0.15,
  'reply from a sink lost': 0.45,
  'request reaches a sink late': 0.3,
} as const;
export type Fault = keyof typeof FAULTS;

/** What Weir did about operations that overlapped, or about a fault. */
export const RACES = [
  'rules changed between verdict and lease',
  'rows arrived while a rule change waited',
  'rows arrived while an erasure waited',
  'erasure held up a delivery',
  'rows erased between their verdict and their reading',
  'erasure taken over by another process',
  'permit ended just before sending',
  'two exporters wanted one lane',
  'lane taken from an exporter at work',
  'object adopted after a lost receipt',
  'object was there already',
  'empty object took the name of a doubtful one',
  'webhook saw a delivery again',
  'posted rows were duplicates',
  'wholly withheld range passed',
  'backfill sent rows',
  'table cleared of a file with no commit',
] as const;
export type Race = (typeof RACES)[number];

/** Each costs seconds of waiting for leases, in which little else is tested. */
const MOST_OUTAGES = 4;

/** One seed's time, chance and record. */
export class World {
  readonly random: Random;
  readonly scheduler = new Scheduler();
  readonly events: Event[] = [];
  readonly trace: string[] = [];
  readonly hits = new Map<Fault | Race, number>();
  /** Wrongs that only someone inside can see. */
  readonly complaints: { kind: string; message: string }[] = [];
  readonly underWay = { rule: 0, erasure: 0 };
  /** Faults strike only while this is set. */
  isStormy = false;
  /** Called in the middle of a delivery. True if it has started something to race with that. */
  ambush = (): boolean => false;
  /** Called when a request to a sink has been held up on its way. */
  onLateRequest = (): void => undefined;
  private readonly chances: Record<string, number>;
  private readonly slowness: number;
  private outages = 0;
  private lastInstant = 0;

  constructor(seed: number) {
    const random = (this.random = new Random(`world ${seed}`));
    this.slowness = random.pick([10, 30, 60]);
    // With every fault in every seed, the common ones would keep the rest from mattering.
    this.chances = Object.fromEntries(
      Object.entries(FAULTS).map(([fault, most]) => [fault, most * random.pick([0, 0, 0.3, 1])]),
    );
  }

  /** The time, and later than at any earlier call. */
  instant(): number {
    this.lastInstant = Math.max(this.lastInstant + 1, this.scheduler.nowMs * 1000);
    return this.lastInstant / 1000;
  }

  /** Of one step over a network: as a rule short, and now and then long enough for much to happen. */
  latencyMs(): number {
    const { random } = this;
    return random.between(1, this.isStormy && random.chance(0.03) ? 1500 : this.slowness);
  }

  /** The same, for a step of a delivery. */
  ambushedMs(): number {
    return this.isStormy && this.ambush() ? this.random.between(100, 2500) : this.latencyMs();
  }

  strikes(fault: Fault): boolean {
    const strikes = this.isStormy && this.random.chance(this.chances[fault]!);
    if (strikes) this.hit(fault);
    return strikes;
  }

  /** A place at which the process may die or stand still. Never inside a transaction. */
  hazard(crash: Fault & `crash ${string}`, process: Process = this.scheduler.current): void {
    if (this.outages === MOST_OUTAGES || process.isDead) return;
    if (this.strikes(crash)) process.kill();
    else if (this.strikes('freeze past a lease'))
      process.frozenUntil = this.scheduler.nowMs + this.random.between(5000, 9000);
    else return;
    this.outages++;
    this.note(`${process.name} is ${process.isDead ? 'dead' : `frozen until ${process.frozenUntil}`}`);
  }

  hit(what: Fault | Race): void {
    this.hits.set(what, (this.hits.get(what) ?? 0) + 1);
    this.note(`${what in FAULTS ? 'FAULT' : 'race'}: ${what}`);
  }

  note(text: string): void {
    const { nowMs, current } = this.scheduler;
    this.trace.push(`${String(nowMs).padStart(7)} ${current.name.padEnd(12)} ${text}`);
  }

  complain(kind: string, message: string): void {
    this.complaints.push({ kind, message });
    this.note(`WRONG: ${message}`);
  }
}
