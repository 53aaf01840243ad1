import { Engine } from './engine';
import { Maintenance } from './maintenance';

/** Between two starts, so that a disk that stays full is not hammered. */
const RESTART_AFTER_MS = 2000;

/** Replaces a failed engine, so that Weir recovers once a full disk has space again. */
export class EngineSupervisor {
  private maintenance: Maintenance;
  private failedAt: number | undefined;
  private restarting: Promise<void> | undefined;
  private isClosed = false;

  constructor(
    public engine: Engine,
    private readonly dataDir: string,
  ) {
    this.maintenance = new Maintenance(engine);
  }

  /** Whether the next connection gets a new engine. */
  get isDueForRestart(): boolean {
    if (!this.engine.failure || this.isClosed) return false;
    return performance.now() - (this.failedAt ??= performance.now()) >= RESTART_AFTER_MS;
  }

  /** An engine for a new connection. If none will start it is the failed one, which reports why. */
  async forConnection(): Promise<Engine> {
    if (this.isDueForRestart) this.restarting ??= this.restart().finally(() => (this.restarting = undefined));
    await this.restarting;
    return this.engine;
  }

  maintain(): void {
    if (!this.engine.failure) this.maintenance.runIfDue();
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.restarting;
    await this.engine.close();
  }

  private async restart(): Promise<void> {
    await this.engine.close();
    this.engine = await Engine.start(this.dataDir).catch(() => this.engine);
    this.maintenance = new Maintenance(this.engine);
    this.failedAt = undefined;
  }
}
