import { existsSync } from 'node:fs';
import type { ExportPosition, SinkStatus } from '@weir/shared/contracts/api';
import { RELEASABLE_REASONS } from '@weir/shared/contracts/privacy';
import { messageOf } from '@weir/shared/contracts/problems';
import type { Context } from '../context';
import { destinationOf, type TargetOptions } from '../transfer/sink-for-target';
import type { Sources } from '../arguments/transcript-folders';
import { runExport, runImport, type SyncTarget } from '../transfer/transfer';
import type { HomeHost } from '../home/home-host';
import { pause } from '../waiting';
import { Changes } from './changes';
import { Journal } from './journal';

/** How often it looks whether its host has gone or a root has appeared. */
const TICK_MS = 500;
/** Between imports, so that a burst of writes becomes one. */
const REST_MS = 100;
const FOLLOW_UP_MS = 2000;
const FULL_PASS_MS = 5 * 60_000;
const LONGEST_RETRY_MS = 60_000;

/** Nothing is planned further ahead than a full pass, unless the clock has been set back since. */
function isDue(at: number): boolean {
  const inMs = at - Date.now();
  return inMs <= 0 || (inMs > FULL_PASS_MS && inMs < Infinity);
}

/** Imports transcripts as they change, one import at a time. The host's background delivery exports them. */
export class Follower {
  readonly journal: Journal;
  destination: SyncTarget = {};
  startedAfter: ExportPosition | undefined;
  private readonly changes: Changes;
  private wake: (() => void) | undefined;
  private hasNews = false;
  private fullPassAt = 0;
  private followUpAt = Infinity;
  private followUpMs = FOLLOW_UP_MS;
  private heldRows = 0;

  constructor(
    private readonly context: Context,
    private readonly host: HomeHost,
    private readonly sources: Sources,
    private readonly target: TargetOptions,
  ) {
    this.journal = new Journal((line) => context.output.note(line));
    this.changes = new Changes(
      sources.paths,
      () => this.notify(),
      (text) => this.journal.warn(text),
    );
  }

  /** Subscribes before the first sync, so that no change falls between the two. */
  async start(): Promise<void> {
    await this.changes.subscribe();
    this.startedAfter = await this.context.api.call('showExportPosition', {});
    this.destination = await destinationOf(this.context, this.target, async () =>
      this.journal.addImport(await runImport(this.context, this.sources)),
    );
    const exported = await runExport(this.context, this.destination, this.startedAfter);
    this.journal.setFailures(exported.failed);
    this.journal.setHeld(exported.held);
    this.fullPassAt = Date.now() + FULL_PASS_MS;
    this.followUpSoon();
  }

  async follow(stop: AbortSignal): Promise<void> {
    stop.addEventListener('abort', () => this.notify());
    for (let retryMs = TICK_MS; !stop.aborted;) {
      try {
        await this.step();
        retryMs = TICK_MS;
        await this.nextTurn();
      } catch (error) {
        this.journal.warn(`${messageOf(error)} Weir keeps trying.`);
        // The paths that were taken for this step are forgotten.
        this.fullPassAt = 0;
        await pause((retryMs = Math.min(2 * retryMs, LONGEST_RETRY_MS)), stop);
      }
    }
  }

  /** The watcher reports with a delay, so only a look at everything gets the very last lines. */
  async finish(): Promise<void> {
    await this.changes.unsubscribe();
    await this.importAll();
  }

  private async step(): Promise<void> {
    await this.host.holdIfFree();
    if (this.changes.isStale) {
      await this.changes.subscribe();
      await this.importAll();
      this.followUpSoon();
    } else if (isDue(this.fullPassAt)) {
      await this.safetyPass();
    } else if (await this.importSome(this.withWaiting(this.changes.take()))) {
      this.followUpSoon();
    }
    if (isDue(this.followUpAt)) await this.followUp();
  }

  /** A change may be the sub-agent's or the parent's transcript that another file waits for. */
  private withWaiting(changed: string[]): string[] {
    return changed.length > 0 ? [...new Set([...changed, ...this.journal.waitingFiles])] : changed;
  }

  private async safetyPass(): Promise<void> {
    const wasQuiet = this.changes.take().length === 0;
    // Rows that no event announced mean that something is not being watched.
    if ((await this.importAll()) > 0 && wasQuiet) this.changes.markStale();
    if (this.destination.failure) this.destination = await destinationOf(this.context, this.target);
    await this.checkSinks();
  }

  private async importAll(): Promise<number> {
    this.changes.take();
    const result = await this.context.api.call('importFiles', this.sources);
    this.journal.tellImport(result);
    this.fullPassAt = Date.now() + FULL_PASS_MS;
    return result.rows;
  }

  private async importSome(changed: string[]): Promise<boolean> {
    // A file that the user named counts whatever it is called.
    const isNamed = (path: string): boolean =>
      !this.sources.found && this.sources.paths.includes(path) && existsSync(path);
    for (const found of [true, false]) {
      const paths = changed.filter((path) => isNamed(path) !== found);
      if (paths.length > 0)
        this.journal.tellImport(await this.context.api.call('importFiles', { paths, found }), paths);
    }
    if (changed.length > 0) await pause(REST_MS);
    return changed.length > 0;
  }

  private followUpSoon(): void {
    this.followUpMs = FOLLOW_UP_MS;
    this.followUpAt = Math.min(this.followUpAt, Date.now() + FOLLOW_UP_MS);
  }

  /** What waits gets another try, ever more rarely, until the full pass is as frequent. */
  private async followUp(): Promise<void> {
    this.followUpMs *= 2;
    this.followUpAt = this.followUpMs < FULL_PASS_MS ? Date.now() + this.followUpMs : Infinity;
    await this.importSome(this.journal.waitingFiles);
    await this.checkSinks();
  }

  private async checkSinks(): Promise<void> {
    const { sinks } = await this.context.api.call('status', {});
    const failures = sinks.flatMap(({ name, waiting }) => (waiting ? { sink: name, ...waiting } : []));
    this.journal.tellFailures(this.destination.failure ? [...failures, this.destination.failure] : failures);
    await this.checkHeld(sinks);
  }

  /** Counting sessions takes verdicts, so it waits until the sinks' own totals have changed. */
  private async checkHeld(sinks: SinkStatus[]): Promise<void> {
    const rows = sinks
      .flatMap(({ withheldBy }) => RELEASABLE_REASONS.map((reason) => withheldBy[reason] ?? 0))
      .reduce((sum, count) => sum + count, 0);
    if (rows !== this.heldRows) this.journal.tellHeld(await this.context.api.call('countHeld', {}));
    this.heldRows = rows;
  }

  private notify(): void {
    this.hasNews = true;
    this.wake?.();
  }

  private async nextTurn(): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    if (!this.hasNews)
      await new Promise<void>((resolve) => (timer = setTimeout((this.wake = resolve), TICK_MS)));
    clearTimeout(timer);
    this.hasNews = false;
  }
}
