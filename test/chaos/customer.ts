import type { Random } from '../../bench/corpus/random';
import type { Class, Erasure, Row } from '../checker';
import { Client } from './client';
import type { Recovery } from './recovery-table';
import { PARTITIONS, SINKS, type SinkName, type Stage } from './stage';
import { now, Witness } from './witness';

const ALLOWED = '/work/shop';
const PRIVATE = '/work/diary';
/** Their rules change all the time. */
const CONTESTED = ['/work/drafts', '/work/clients'];
const CLOSED: Class[] = ['local-only', 'local-only', 'ignore'];

const POST_EVERY_MS = 500;
const POST_TIMEOUT_MS = 3000;
const RULE_EVERY_MS = 1500;
const MOST_CHANGES_AHEAD = 3;
const ERASE_EVERY_MS = 30_000;

/** One workspace and what its users do. */
export class Customer {
  readonly witness: Witness;
  readonly sinkIds = new Map<string, SinkName>();
  /** One for each partition. */
  private sessions: string[] = [];
  private rowCount = 0;
  /** Names the session and the directory that are erased next. */
  private doomed = 0;
  /** The latest session to have read a file. */
  private reader = '';

  private constructor(
    readonly name: string,
    readonly client: Client,
    private readonly stage: Stage,
    private readonly random: Random,
  ) {
    this.witness = new Witness(stage.targetOf(name));
    stage.receiver.on(
      'arrival',
      (arrival) => arrival.path === `/${name}` && this.witness.noteRequest(arrival),
    );
  }

  static async signUp(name: string, stage: Stage, random: Random): Promise<Customer> {
    const { WEIR_URL, WEIR_TOKEN } = stage.services.env;
    const operator = new Client(WEIR_URL, WEIR_TOKEN, stage.patience);
    const { token } = await operator.call<{ token: string }>('POST', '/v1/workspaces', { name });
    const customer = new Customer(name, new Client(WEIR_URL, token, stage.patience), stage, random);
    await customer.setRule(PRIVATE, 'local-only');
    await customer.addSinks();
    await customer.findSessions();
    await customer.post(customer.read(PRIVATE));
    await customer.post(customer.mixedRows(customer.sessions[0]!));
    await customer.eraseNext();
    return customer;
  }

  /** Ends when `goesOn` says so and every call has been answered. */
  async work(goesOn: () => boolean): Promise<void> {
    const every = async (meanMs: number, act: () => Promise<void>): Promise<void> => {
      const tookMs: number[] = [];
      for (
        let dueAt = now() + meanMs * this.random.fraction();
        goesOn();
        await this.stage.patience.sleep(100)
      ) {
        if (now() < dueAt) continue;
        const begun = now();
        await act();
        tookMs.push(now() - begun);
        // Calls that are always slow tell of a busy machine, not of a fault, and the load then eases off.
        const restMs = Math.max(meanMs, 4 * Math.min(...tookMs.slice(-3)));
        dueAt = now() + restMs * (0.5 + this.random.fraction());
      }
    };
    const changedAt: number[] = [];
    const closed = new Set<string>();
    await Promise.all([
      ...this.sessions.map((session) => every(POST_EVERY_MS, () => this.post(this.mixedRows(session)))),
      every(RULE_EVERY_MS, async () => {
        // Each change sends the deliveries under way back to the gate. On a slow machine none would ever end.
        if (!this.witness.hasPassed(changedAt.at(-MOST_CHANGES_AHEAD) ?? 0)) return;
        changedAt.push(now());
        const target = this.random.pick(CONTESTED);
        if (closed.delete(target)) return this.setRule(target, null);
        closed.add(target);
        return this.setRule(target, this.random.pick(CLOSED));
      }),
      every(ERASE_EVERY_MS, () => this.eraseNext()),
    ]);
  }

  /** Posts a new row to every partition, and follows them into both sinks. */
  async probe(since: number): Promise<Recovery> {
    const rows = this.sessions.map((session) => this.row(session, ALLOWED));
    await this.post(rows);
    const accepted = now() - since;
    const [dir, webhook] = await Promise.all(SINKS.map((sink) => this.arrivalOf(rows, sink)));
    return { accepted, dir: dir! - since, webhook: webhook! - since };
  }

  private async addSinks(): Promise<void> {
    const { host, secret } = this.stage.receiver;
    const origin = `http://${host}`;
    await this.client.call('POST', '/v1/credentials', { name: 'key', kind: 'hmac', origin, secret });
    const options = {
      dir: { target: this.stage.targetOf(this.name) },
      webhook: { target: `${origin}/${this.name}`, credential: 'key' },
    };
    for (const name of SINKS) {
      const sink = { name, flushSeconds: 1, ...options[name] };
      this.sinkIds.set((await this.client.call<{ id: string }>('POST', '/v1/sinks', sink)).id, name);
    }
  }

  /** A session's partition depends on the data key, and shows in the names of the files. */
  private async findSessions(): Promise<void> {
    const byPartition = new Map<string, string>();
    while (byPartition.size < PARTITIONS) {
      const rows = Array.from({ length: 4 * PARTITIONS }, () => this.row(`talk-${this.rowCount}`, ALLOWED));
      await this.post(rows);
      await this.arrivalOf(rows, 'dir');
      for (const [file, [row]] of this.witness.files) byPartition.set(/\/p\d+-/.exec(file)![0], row!.session);
    }
    this.sessions = [...byPartition.values()];
  }

  private async arrivalOf(rows: Row[], sink: SinkName): Promise<number> {
    const arrivals = this.witness.arrivals[sink];
    await this.stage.patience.until(
      `new rows to reach the sink ${this.name}/${sink}`,
      () => {
        if (sink === 'dir') this.witness.lookAtDirectory();
        return rows.every(({ id }) => arrivals.has(id));
      },
      50,
    );
    return Math.max(...rows.map(({ id }) => arrivals.get(id)!));
  }

  private mixedRows(session: string): Row[] {
    const directories = [ALLOWED, `${ALLOWED}/src`, PRIVATE, ...CONTESTED, `/work/scratch-${this.doomed}`];
    const rows = Array.from({ length: 4 + this.random.below(8) }, () =>
      this.row(session, this.random.pick(directories)),
    );
    if (this.random.chance(0.2)) rows.push(this.row(`visit-${this.doomed}`, ALLOWED));
    if (this.random.chance(0.6)) rows.push(this.row(this.reader, ALLOWED));
    if (this.random.chance(0.3)) rows.push(...this.read(this.random.pick(directories)));
    return rows;
  }

  /** A read can hold back the rest of its session, so each has a new one. */
  private read(directory: string): Row[] {
    const session = (this.reader = `reader-${this.rowCount}`);
    const [before, read, after] = Array.from({ length: 3 }, () => this.row(session, ALLOWED));
    return [before!, { ...read!, paths: [`${directory}/notes.md`] }, after!];
  }

  private row(session: string, cwd: string): Row {
    const id = `${this.name}-${this.rowCount++}`;
    return { id, source: 'chaos', session, cwd, data: { text: `${id} `.repeat(this.random.size(20)) } };
  }

  private async post(rows: Row[]): Promise<void> {
    const { events } = this.witness;
    const begun = now();
    await this.client.call('POST', '/v1/rows', rows.map((row) => JSON.stringify(row)).join('\n'), {
      timeoutMs: POST_TIMEOUT_MS,
      onTimeout: () => events.push({ type: 'post', rows, outcome: 'unknown', begun, ended: Infinity }),
    });
    events.push({ type: 'post', rows, outcome: 'acknowledged', begun, ended: now() });
  }

  private async setRule(target: string, value: Class | null): Promise<void> {
    const rule = { kind: 'directory', target } as const;
    const unset = `/v1/policy/rules?${new URLSearchParams(rule)}`;
    const span = await this.fence(() =>
      value
        ? this.client.call('PUT', '/v1/policy/rules', { ...rule, class: value })
        : this.client.call('DELETE', unset, undefined, { doneAlready: 404 }),
    );
    this.witness.events.push({ type: 'rule', ...rule, class: value, outcome: 'returned', ...span });
  }

  private async eraseNext(): Promise<void> {
    const what: Pick<Erasure, 'kind' | 'target'> = this.random.chance(0.5)
      ? { kind: 'session', target: `visit-${this.doomed}` }
      : { kind: 'directory', target: `/work/scratch-${this.doomed}` };
    const span = await this.fence(() => this.client.call('POST', '/v1/erasures', what));
    this.witness.events.push({ type: 'erasure', ...what, outcome: 'returned', ...span });
    this.doomed++;
  }

  /** Its tries count as one long call, since each asks for the same. */
  private async fence(call: () => Promise<unknown>): Promise<{ begun: number; ended: number }> {
    this.witness.lookAtDirectory();
    const begun = now();
    await call();
    const ended = now();
    this.witness.lookAtDirectory();
    return { begun, ended };
  }
}
