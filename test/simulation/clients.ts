import { Readable } from 'node:stream';
import type { ExportResult } from '@weir/shared/contracts/api';
import { asProblem } from '@weir/shared/contracts/problems';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import { Ingester } from '../../services/capture/src/intake/http/ingester';
import { Exports } from '../../services/exporter/src/exports/exports';
import { Eraser } from '../../services/policy/src/erasure/eraser';
import { RuleEditor } from '../../services/policy/src/rules/rule-editor';
import type { Class, Erasure, Post, Row, RuleChange, Span } from '../checker';
import type { Injector } from './engine/injector';
import type { Cluster, Service } from './world/cluster';
import type { World } from './world/world';

const SESSIONS = ['s1', 's2', 's3', 's4'];
const SOURCES = ['app', 'app', 'bot'];
const DIRECTORIES = ['/a', '/a', '/a/b', '/ab', '/c'];
const CLASSES: (Class | null)[] = ['local-only', 'local-only', 'local-only', 'ignore', 'full', null];

/** How a request went, as the server knows it. Its span is the handler's, which is tighter than a client's. */
interface Served<Result> extends Span {
  value?: Result;
  code?: string;
  /** The client has its answer, and it is a success. */
  isDone: boolean;
}

/** What users do, each call written into the history. They try again, as a rule, after a failure or a lost reply. */
export class Clients {
  private readonly posted: Row[] = [];
  private readonly rules = new Map<string, Pick<RuleChange, 'kind' | 'target'>>();
  private rowCount = 0;

  constructor(
    private readonly world: World,
    private readonly cluster: Cluster,
    private readonly caller: Caller,
  ) {}

  /** New rows, and sometimes old ones among them. */
  async post(): Promise<void> {
    const { random } = this.world;
    const fresh = Array.from({ length: random.between(1, 4) }, () => this.newRow());
    const rows = [...fresh, ...this.posted.filter(() => random.chance(0.08))];
    this.posted.push(...fresh);
    await this.send(rows);
  }

  /** A new session reads a file and goes on, a request at a time, while the file's directory is closed or erased. */
  async readAndGoOn(mayErase: () => boolean): Promise<void> {
    const { random, scheduler } = this.world;
    const [session, cwd] = [`reader${this.rowCount}`, random.pick(DIRECTORIES)];
    const target = random.pick([...DIRECTORIES, '/d', '/d', '/d']);
    const next = (more?: Partial<Row>): Row => ({ ...this.newRow(), session, cwd, paths: [], ...more });
    const rows = [
      next(),
      next({ paths: [`${target}/file`] }),
      next(),
      next(),
      next({ cwd: random.pick(DIRECTORIES) }),
    ];
    if (random.chance(0.5)) rows.push(next({ session: `${session}-fork`, origins: [session] }));
    const close = (): Promise<void> =>
      this.setRule({ kind: 'directory', target }, random.pick(['local-only', 'local-only', 'ignore']));

    if (random.chance(0.6)) await close();
    for (let hasRead = false; rows.length > 0;) {
      const request = rows.splice(0, random.between(1, 3));
      this.posted.push(...request);
      await this.send(request);
      await scheduler.sleep(random.between(0, 600));
      if (hasRead || !request.some(({ paths }) => paths!.length > 0)) continue;
      hasRead = true;
      if (mayErase()) await this.erase({ kind: 'directory', target: random.pick([target, target, cwd]) });
      else if (random.chance(0.4)) await close();
    }
  }

  /** As a sender would that has lost its place. */
  postAllAgain(): Promise<void> {
    return this.send([...this.posted]);
  }

  /** Rows with no ids, which only their Idempotency-Key keeps from being stored twice. */
  async postWithKey(): Promise<void> {
    const rows = [this.newRow(), this.newRow()].map((row) => ({ ...row, data: { name: row.id } }));
    const body = rows.map((row) => ({ ...row, id: undefined }));
    const keyed = (request: string) => ({ actorKey: 'actor', key: rows[0]!.id, request });
    const tries: Served<unknown>[] = [];
    await this.persist(async () => {
      const served = await this.serve(
        'capture',
        `post with a key ${rows.map(describe).join(' ')}`,
        (capture) => capture.get(Ingester).ingest(this.caller, bodyOf(body), keyed),
      );
      tries.push(served);
      return served.isDone;
    });
    // Whichever try got through decides for them all.
    const last = tries.find(({ value }) => value) ?? tries.at(-1)!;
    const outcome = last.value ? 'acknowledged' : 'unknown';
    this.world.events.push({ type: 'post', rows, outcome, begun: tries[0]!.begun, ended: last.ended });
  }

  async changeRule(): Promise<void> {
    const { random } = this.world;
    const earlier = random.chance(0.4) ? random.pick([...this.rules.values()]) : undefined;
    if (earlier) return this.setRule(earlier, random.pick([null, 'full']));
    const [kind, targets] = random.pick([
      ['directory', DIRECTORIES],
      ['directory', ['/', ...DIRECTORIES]],
      ['session', SESSIONS],
      ['source', SOURCES],
    ] as const);
    return this.setRule({ kind, target: random.pick(targets) }, random.pick(CLASSES));
  }

  /** A rule on rows that are likely to be on their way. */
  closeIn(): Promise<void> {
    const { random } = this.world;
    const { source, cwd } = random.pick(this.posted.slice(-3));
    const rule = random.chance(0.4)
      ? { kind: 'source' as const, target: source }
      : { kind: 'directory' as const, target: random.pick(['/', cwd ?? '/']) };
    return this.setRule(rule, 'local-only');
  }

  closeEverything(): Promise<void> {
    return this.setRule({ kind: 'directory', target: '/' }, 'local-only');
  }

  async liftRules(): Promise<void> {
    await Promise.all(Array.from(this.rules.values(), (rule) => this.setRule(rule, null)));
  }

  async erase({ kind, target } = this.somethingRecent()): Promise<void> {
    const { random, events } = this.world;
    const tries: Erasure[] = [];
    this.world.underWay.erasure++;
    while (tries.at(-1)?.outcome !== 'returned') {
      if (tries.length > 0) await this.world.scheduler.sleep(random.between(100, 6000));
      const served = await this.serve('policy', `erase ${kind} ${target}`, (policy) =>
        policy.get(Eraser).erase(this.caller, { kind, target }),
      );
      tries.push({
        type: 'erasure',
        kind,
        target,
        outcome: served.value ? 'returned' : 'unknown',
        ...spanOf(served),
      });
    }
    this.world.underWay.erasure--;
    events.push(...tries.map((one) => ({ ...one, ended: tries.at(-1)!.ended })));
  }

  async export(sink: string): Promise<void> {
    const served = await this.serve('exporter', `export to ${sink}`, (exporter) =>
      exporter.get(Exports).export(this.caller.workspace, { sink }).then(summaryOf),
    );
    if (served.value?.failed.length === 0)
      this.world.events.push({ type: 'caught-up', sink, ...spanOf(served) });
  }

  /** True if it succeeded. */
  async backfill(sink: string): Promise<boolean> {
    const served = await this.serve('exporter', `backfill ${sink}`, (exporter) =>
      exporter.get(Exports).backfill(this.caller.workspace, { name: sink }).then(summaryOf),
    );
    if (served.value?.rows) this.world.hit('backfill sent rows');
    const outcome = served.value?.failed.length === 0 ? 'returned' : 'unknown';
    this.world.events.push({ type: 'backfill', sink, outcome, ...spanOf(served) });
    return outcome === 'returned';
  }

  private somethingRecent(): Pick<Erasure, 'kind' | 'target'> {
    const { random } = this.world;
    const kind = random.pick(['directory', 'session'] as const);
    const { session, cwd } = random.pick(this.posted.slice(-6));
    return { kind, target: kind === 'session' ? session : (cwd ?? random.pick(DIRECTORIES)) };
  }

  private async send(rows: Row[]): Promise<void> {
    await this.persist(async () => {
      const served = await this.serve('capture', `post ${rows.map(describe).join(' ')}`, (capture) =>
        capture.get(Ingester).ingest(this.caller, bodyOf(rows)),
      );
      if (served.value?.duplicates) this.world.hit('posted rows were duplicates');
      this.world.events.push({ type: 'post', rows, outcome: outcomeOf(served), ...spanOf(served) });
      return served.isDone;
    });
  }

  private async setRule(rule: Pick<RuleChange, 'kind' | 'target'>, value: Class | null): Promise<void> {
    const { kind, target } = rule;
    this.rules.set(`${kind} ${target}`, rule);
    const change = (book: RuleEditor): Promise<unknown> => {
      if (target === '/') return book.changeSettings(this.caller, { default: value ?? 'full' });
      return value ? book.set(this.caller, { ...rule, class: value }) : book.unset(this.caller, rule);
    };
    await this.persist(async () => {
      this.world.underWay.rule++;
      const served = await this.serve('policy', `rule ${kind} ${target} ${value}`, (policy) =>
        change(policy.get(RuleEditor)),
      );
      this.world.underWay.rule--;
      const outcome = served.value ? 'returned' : 'unknown';
      this.world.events.push({ type: 'rule', ...rule, class: value, outcome, ...spanOf(served) });
      return served.isDone || served.code === 'rule-not-found';
    });
  }

  private newRow(): Row {
    const { random } = this.world;
    return {
      id: `r${++this.rowCount}`,
      source: random.pick(SOURCES),
      session: random.pick(SESSIONS),
      cwd: random.pick([null, ...DIRECTORIES, ...DIRECTORIES]),
      paths: random.chance(0.15) ? [`${random.pick(DIRECTORIES)}/file`] : [],
      data: { text: `é\n${random.between(0, 1e9)}` },
    };
  }

  private async persist(attempt: () => Promise<boolean>): Promise<void> {
    const { random, scheduler } = this.world;
    while (!(await attempt()) && random.chance(0.8)) await scheduler.sleep(random.between(10, 1500));
  }

  private async serve<Result>(
    service: Service,
    request: string,
    handler: (injector: Injector) => Promise<Result>,
  ): Promise<Served<Result>> {
    const { world } = this;
    let begun = world.instant();
    const outcome = await this.cluster.call(service, (injector) => {
      begun = world.instant();
      world.note(`BEGINS ${request}`);
      return handler(injector);
    });
    const span = { begun, ended: world.instant() };
    if (outcome?.status === 'fulfilled') {
      world.note(`RETURNED ${request}: ${JSON.stringify(outcome.value)}`);
      return { ...span, value: outcome.value, isDone: !world.strikes('reply to a client lost') };
    }
    const problem = outcome && asProblem(outcome.reason);
    world.note(`FAILED ${request}: ${problem?.message ?? 'the server died'}`);
    return { ...span, code: problem?.code, isDone: false };
  }
}

function outcomeOf({ value, code }: Served<unknown>): Post['outcome'] {
  if (value) return 'acknowledged';
  return code === 'policy-unavailable' ? 'refused' : 'unknown';
}

function spanOf({ begun, ended }: Span): Span {
  return { begun, ended };
}

function summaryOf({ rows, failed }: ExportResult): Pick<ExportResult, 'rows' | 'failed'> {
  return { rows, failed };
}

function bodyOf(rows: object[]): Readable {
  return Readable.from(rows.map((row) => Buffer.from(`${JSON.stringify(row)}\n`)));
}

function describe({ id, source, session, cwd, paths }: Row): string {
  return `${id}(${[source, session, cwd ?? 'nowhere', ...paths!].join()})`;
}
