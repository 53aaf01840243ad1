import { SCHEMAS } from '@weir/shared/contracts/api';
import { Database } from '@weir/shared/platform/database';
import { type Caller, findWorkspace } from '@weir/shared/tenancy/workspaces';
import { HOME_WORKSPACE } from '@weir/shared/contracts/workspace';
import { Receipts } from '../../services/exporter/src/receipts/receipts';
import { SinkAdmin } from '../../services/exporter/src/sink-admin/sink-admin';
import { SinkStore } from '../../services/exporter/src/sinks/sink-store';
import { ErasureStore } from '../../services/policy/src/erasure-records/erasure-store';
import type { History } from '../checker';
import { Clients } from './clients';
import type { Injector } from './engine/injector';
import type { Postgres } from './engine/postgres';
import { Watermarks } from './watermarks';
import { Cluster, type Service } from './world/cluster';
import { DatabaseServer } from './world/database';
import { readTable } from './world/read-table';
import { type Receivers, WEBHOOK_URL } from './world/receivers';
import type { World } from './world/world';

const SINKS = {
  bucket: { target: 's3://bucket', credential: 'key' },
  table: { target: 's3://bucket', credential: 'key', format: 'iceberg' },
  folder: { target: 'archive' },
  hook: { target: WEBHOOK_URL },
};
type SinkName = keyof typeof SINKS;
// prettier-ignore
const SETS_OF_SINKS: SinkName[][] = [
  ['bucket'], ['bucket'], ['bucket'], ['folder'], ['folder'], ['hook'], ['hook'], ['table'], ['folder', 'hook'],
];

/** With no faults left, this is ample for the longest wait of a breaker, a lease and a lost notice. */
const RECOVERY_MS = 100_000;
/** Nothing that was sent is on its way for longer. */
const LATEST_MESSAGE_MS = 8000;

/** One seed: Weir is set up, used in a storm of faults, and then left to recover. */
export class Story {
  private readonly database: DatabaseServer;
  private readonly cluster: Cluster;
  private readonly sinks: SinkName[];
  private readonly underWay = new Set<Promise<unknown>>();

  constructor(
    private readonly world: World,
    postgres: Postgres,
    private readonly receivers: Receivers,
    exportRoot: string,
  ) {
    this.database = new DatabaseServer(world, postgres);
    this.cluster = new Cluster(world, this.database, receivers, exportRoot);
    this.sinks = world.random.pick(SETS_OF_SINKS);
  }

  async play(): Promise<History> {
    const { world, sinks } = this;
    const caller = await this.setUp();
    const watermarks = await this.watch(caller);
    const clients = new Clients(world, this.cluster, caller);
    this.receivers.onRows = () => {
      if (world.underWay.rule > 0) world.hit('rows arrived while a rule change waited');
      if (world.underWay.erasure > 0) world.hit('rows arrived while an erasure waited');
    };

    await this.storm(clients);
    // Unasked, because an export on request would hide a background that has stalled.
    await this.until('the sinks to catch up', () => watermarks.areAtHeads);
    const hasLateRequests = world.hits.has('request reaches a sink late');
    if (hasLateRequests) await world.scheduler.sleep(LATEST_MESSAGE_MS);
    if (watermarks.areAtHeads && (hasLateRequests || world.random.chance(0.6))) {
      // What was withheld must still be there, once, and what was erased or ignored must not.
      await clients.liftRules();
      for (const sink of sinks) this.begin(this.backfill(clients, sink));
      await this.until('the backfills', () => this.underWay.size === 0);
    }

    // Its record must name every copy that the faults have left.
    if (world.hits.has('reply from a sink lost') || hasLateRequests) await clients.erase();

    const { failed } = await this.inService('exporter', (there) =>
      there.get(Receipts).verify(caller.workspace, undefined),
    );
    for (const fault of failed) world.complain('receipt-wrong', JSON.stringify(fault));
    await readTable(world, this.receivers);
    const erasures = await this.inService('policy', (there) =>
      there.get(ErasureStore).list(caller.workspace.id),
    );
    const copies = erasures.flatMap(({ copies, unconfirmed = [] }) => [...copies, ...unconfirmed]);
    return {
      sinks: Object.fromEntries(sinks.map((sink) => [sink, sink === 'hook' ? 'at-least-once' : 'once'])),
      events: world.events,
      copies: copies.map(({ sink, exportId, location }) => (sink === 'hook' ? exportId : location)),
    };
  }

  private async setUp(): Promise<Caller> {
    this.cluster.start();
    const workspace = await this.inService('policy', (there) =>
      findWorkspace(there.get(Database), HOME_WORKSPACE),
    );
    const caller: Caller = { workspace: workspace!, role: 'admin', actor: 'user', credentials: [] };
    for (const name of this.sinks) {
      const flushSeconds = this.world.random.pick([1, 1, 3]);
      const request = SCHEMAS.addSink.input.parse({ name, flushSeconds, ...SINKS[name] });
      await this.inService('exporter', (there) => there.get(SinkAdmin).add(caller, request));
    }
    return caller;
  }

  private async watch({ workspace }: Caller): Promise<Watermarks> {
    const { live } = await this.inService('exporter', (there) => there.get(SinkStore).load(workspace));
    const names = new Map(live.map(({ id, name }) => [id, name]));
    const watermarks = new Watermarks(this.world, this.database.postgres, workspace, names);
    this.database.onCommit = async (tables) => {
      if (tables.has('exporter.watermarks') || tables.has('capture.segments')) await watermarks.read();
    };
    this.cluster.log.onCommit = (...offset) => watermarks.checkOffset(...offset);
    await this.inService('exporter', (there) =>
      there.get(Database).transaction(workspace.id, () => watermarks.read()),
    );
    return watermarks;
  }

  private async storm(clients: Clients): Promise<void> {
    const { world } = this;
    const { random, scheduler } = world;
    let erasuresLeft = random.pick([0, 1, 1, 2]);
    let ambushesLeft = random.between(0, 3);
    const mayErase = (): boolean => random.chance(0.4) && erasuresLeft-- > 0;
    const eraseOr = (otherwise: () => Promise<void>): Promise<void> =>
      mayErase() ? clients.erase().then(() => clients.postAllAgain()) : otherwise();
    const actions = [
      ...Array<() => Promise<unknown>>(4).fill(() => clients.post()),
      () => clients.readAndGoOn(mayErase),
      () => clients.postWithKey(),
      ...Array<() => Promise<unknown>>(3).fill(() => eraseOr(() => clients.changeRule())),
      () => clients.export(random.pick(this.sinks)),
      () => clients.backfill(random.pick(this.sinks)),
      async () => {
        const victim = random.pick(this.cluster.processes);
        if (victim && !this.database.isBusy) world.hazard('crash at any moment', victim);
      },
    ];
    world.ambush = () => {
      if (!random.chance(0.15) || ambushesLeft-- <= 0) return false;
      scheduler.after(0, () => this.begin(eraseOr(() => clients.closeIn())), scheduler.outside);
      return true;
    };
    world.onLateRequest = () => {
      if (random.chance(0.6))
        scheduler.after(0, () => this.begin(clients.closeEverything()), scheduler.outside);
    };

    world.isStormy = true;
    this.begin(clients.post());
    for (let left = random.between(5, 12); left > 0; left--) {
      await scheduler.sleep(random.between(0, 1500));
      this.begin(random.pick(actions)());
    }
    await scheduler.sleep(random.between(0, 3000));
    world.isStormy = false;
    world.note('the faults stop');
    await scheduler.sleep(1);
    await this.until('the clients to be answered', () => this.underWay.size === 0);
  }

  private async backfill(clients: Clients, sink: string): Promise<void> {
    while (!(await clients.backfill(sink))) await this.world.scheduler.sleep(1000);
  }

  private begin(work: Promise<unknown>): void {
    this.underWay.add(work);
    void work.then(() => this.underWay.delete(work));
  }

  private async until(what: string, isMet: () => boolean): Promise<void> {
    const { scheduler } = this.world;
    const deadline = scheduler.nowMs + RECOVERY_MS;
    while (!isMet() && scheduler.nowMs < deadline) await scheduler.sleep(250);
    if (!isMet()) this.world.complain('stalled', `Waited ${RECOVERY_MS / 1000} s for ${what}.`);
  }

  /** For when no fault can strike. */
  private async inService<Result>(
    service: Service,
    work: (there: Injector) => Promise<Result>,
  ): Promise<Result> {
    const outcome = (await this.cluster.call(service, work))!;
    if (outcome.status === 'rejected') throw outcome.reason;
    return outcome.value;
  }
}
