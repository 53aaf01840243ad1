import { messageOf } from '@weir/shared/contracts/problems';
import { Random } from '../../bench/corpus/random';
import { Customer } from './customer';
import { FAULTS } from './faults';
import { loggedErrors, readPositions, untilKafkaCarriesRows, wrongReceipts } from './inspection';
import type { Patience } from './patience';
import type { Round } from './plan';
import { Receiver } from './receiver';
import { type Recovery, seconds } from './recovery-table';
import { type Servers, Stage, WORKSPACES } from './stage';
import { now } from './witness';

const NO_FAULT = 'none';
const OVERLAPPING = 'two or three at once';
const LOOK_EVERY_MS = 250;
const SHOWN_VIOLATIONS = 10;

export interface Options {
  servers: Servers;
  /** Gets the logs and the delivered files. */
  dir: string;
  rounds: Round[];
  seed: number;
  /** After this long no further round begins. */
  minutes: number;
  patience: Patience;
  tell(progress: string): void;
}

export interface Outcome {
  faults: number;
  ms: number;
  recoveries: Map<string, Recovery[]>;
  /** What the checker had to go on. Rows are counted once for each sink. */
  tested: Record<'owed' | 'withheld' | 'exposed' | 'arrived' | 'rules' | 'erasures', number>;
  /** Empty if Weir kept every promise, and recovered from every fault by itself. */
  findings: string[];
}

/** Starts the services, strikes them round by round under load, and has the checker judge what came out. */
export async function runChaos(options: Options): Promise<Outcome> {
  const { servers, dir, patience } = options;
  const receiver = await Receiver.start();
  let stage: Stage | undefined;
  try {
    stage = await Stage.start(servers, receiver, dir, patience);
    await stage.addExporter();
    return await new Run(stage, options).outcome();
  } finally {
    patience.end(new Error('The run is over.'));
    await Promise.all([stage?.stop(), receiver.stop()]);
  }
}

class Run {
  private customers: Customer[] = [];
  private readonly result: Outcome = {
    faults: 0,
    ms: 0,
    recoveries: new Map([NO_FAULT, ...FAULTS.map(({ name }) => name), OVERLAPPING].map((kind) => [kind, []])),
    tested: { owed: 0, withheld: 0, exposed: 0, arrived: 0, rules: 0, erasures: 0 },
    findings: [],
  };

  constructor(
    private readonly stage: Stage,
    private readonly options: Options,
  ) {}

  async outcome(): Promise<Outcome> {
    const begun = now();
    try {
      await Promise.race([this.play(), this.stage.patience.ended]);
    } catch (error) {
      // Rows are still on their way, so the checker would call them lost.
      this.result.findings.push(`The run ended early, and was not checked. ${messageOf(error)}`);
    }
    this.result.findings.push(
      ...new Set(this.customers.flatMap(({ client }) => [...client.oddAnswers])),
      ...loggedErrors(this.options.dir),
    );
    return { ...this.result, ms: now() - begun };
  }

  private async play(): Promise<void> {
    const { stage } = this;
    const { rounds, seed, minutes } = this.options;
    const random = new Random(seed);
    const fork = (): Random => new Random(random.below(2 ** 32));
    const customers = await Promise.all(WORKSPACES.map((name) => Customer.signUp(name, stage, fork())));
    this.customers = customers;

    let isLoaded = true;
    const strikeAll = async (): Promise<void> => {
      const endsAt = now() + minutes * 60_000;
      for (const round of [[], [], [], ...rounds]) if (now() < endsAt) await this.strike(round, fork);
      const left = rounds.flat().length - this.result.faults;
      if (left > 0) this.result.findings.push(`${left} faults were left out, after ${minutes} minutes.`);
      await Promise.all(customers.map((customer) => untilKafkaCarriesRows(stage, customer)));
      isLoaded = false;
    };
    const watch = async (): Promise<void> => {
      for (; isLoaded; await stage.patience.sleep(LOOK_EVERY_MS)) {
        for (const { witness } of customers) witness.lookAtDirectory();
        await readPositions(stage, customers).catch(() => 'the database is down');
      }
    };
    await Promise.all([strikeAll(), watch(), ...customers.map((each) => each.work(() => isLoaded))]);
    await stage.patience.until('the sinks to catch up', () => readPositions(stage, customers), LOOK_EVERY_MS);
    for (const customer of customers) await this.judge(customer);
  }

  private async strike(round: Round, fork: () => Random): Promise<void> {
    const { stage, customers, result } = this;
    const call = (workspace: string, method: string, path: string): Promise<unknown> =>
      customers.find(({ name }) => name === workspace)!.client.call(method, path);
    const names = round.map(({ name }) => name).join(' + ') || NO_FAULT;
    await Promise.all(
      round.map(async (fault, index) => {
        const random = fork();
        await stage.patience.sleep(index === 0 ? 0 : random.below(1500));
        return fault.inject({ stage, random, call });
      }),
    );
    result.faults += round.length;

    const since = now();
    const probes = await Promise.all(customers.map((customer) => customer.probe(since)));
    const slowest = (to: keyof Recovery): number => Math.max(...probes.map((probe) => probe[to]));
    const recovery = { accepted: slowest('accepted'), dir: slowest('dir'), webhook: slowest('webhook') };
    result.recoveries.get(round.length > 1 ? OVERLAPPING : names)!.push(recovery);

    await stage.untilReady();
    if (round.some(({ subjects }) => subjects.includes('kafka')))
      await Promise.all(customers.map((customer) => untilKafkaCarriesRows(stage, customer)));
    const times = Object.entries({ ...recovery, settled: now() - since }).map(
      ([to, ms]) => `${to} ${seconds(ms)} s`,
    );
    this.options.tell(
      `${new Date().toISOString().slice(11, 19)} ${result.faults} ${names}: ${times.join(', ')}`,
    );
  }

  private async judge(customer: Customer): Promise<void> {
    const { name, witness } = customer;
    const { tested, findings } = this.result;
    witness.lookAtDirectory();
    const { violations, rows } = witness.judge();
    for (const kind of ['owed', 'withheld', 'exposed', 'arrived'] as const) tested[kind] += rows[kind];
    tested.rules += witness.events.filter(({ type }) => type === 'rule').length;
    tested.erasures += witness.events.filter(({ type }) => type === 'erasure').length;

    const unshown = violations.length - SHOWN_VIOLATIONS;
    const found = [
      ...violations
        .slice(0, SHOWN_VIOLATIONS)
        .map(({ kind, sink, message }) => `${kind} in ${sink}. ${message}`),
      ...(unshown > 0 ? [`${unshown} more violations.`] : []),
      ...witness.unsigned.map((id) => `The request ${id} had no valid signature.`),
      ...(await wrongReceipts(customer, this.options.dir)),
    ];
    findings.push(...found.map((finding) => `${name}: ${finding}`));
  }
}
