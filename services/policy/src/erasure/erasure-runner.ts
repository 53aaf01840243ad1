import { setTimeout as sleep } from 'node:timers/promises';
import { type BeforeApplicationShutdown, Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { BackgroundTask } from '@weir/shared/platform/tasks';
import { ErasureCleanup } from '@weir/shared/platform/erasure-cleanup';
import { asProblem, Problem } from '@weir/shared/contracts/problems';
import { LEASE_MS, Settings } from '@weir/shared/platform/settings';
import { SafeguardKeeper } from '../safeguards/safeguard-keeper';
import { ErasureStore } from '../erasure-records/erasure-store';
import type { Erasure, Progress } from '../erasure-records/progress';
import { RowsErasure } from './rows-erasure';
import { WorkspaceErasure } from './workspace-erasure';

const POLL_MS = 3000;
/** With one process there is no dead replica's work to pick up, only a failed step to try again. */
const EMBEDDED_POLL_MS = 15_000;
const RETRY_MS = 1000;
const TRIES_A_STEP = 3;

/** Runs each erasure that has begun to its end, whether or not anyone still waits for it. */
@Injectable()
export class ErasureRunner implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly running = new Map<string, Promise<void>>();
  private readonly task: BackgroundTask;

  constructor(
    private readonly erasures: ErasureStore,
    private readonly rows: RowsErasure,
    private readonly workspaces: WorkspaceErasure,
    private readonly cleanup: ErasureCleanup,
    private readonly settings: Settings,
    private readonly keeper: SafeguardKeeper,
  ) {
    this.task = new BackgroundTask(
      'erasure',
      () => this.resume(),
      settings.mode === 'embedded' ? EMBEDDED_POLL_MS : POLL_MS,
    );
  }

  async onApplicationBootstrap(): Promise<void> {
    // An embedded Weir may live for one command only. A failure shows when it is tried again.
    if (this.settings.mode === 'embedded') await this.resume().catch(() => undefined);
    if (this.settings.deliversInBackground) this.task.wake();
  }

  async beforeApplicationShutdown(): Promise<void> {
    await Promise.allSettled([this.task.stop(), ...this.running.values()]);
  }

  /** Runs the keeper workspace's erasures in turn, until none is left that this process may lead. */
  run(keeperId: string): Promise<void> {
    const running =
      this.running.get(keeperId) ?? this.lead(keeperId).finally(() => this.running.delete(keeperId));
    this.running.set(keeperId, running);
    return running;
  }

  private async resume(): Promise<void> {
    await Promise.all((await this.erasures.busyKeepers()).map((keeperId) => this.run(keeperId)));
  }

  private async lead(keeperId: string): Promise<void> {
    const keeping = setInterval(() => void this.erasures.lead(keeperId).catch(() => undefined), LEASE_MS / 3);
    try {
      for (let erasure; (erasure = await this.erasures.lead(keeperId));) {
        if (this.task.isStopped) throw new Problem(503, 'stopping', 'This process is stopping.');
        await this.erasures.save(erasure, await this.attempt(erasure));
      }
    } finally {
      clearInterval(keeping);
    }
  }

  private async attempt(erasure: Erasure): Promise<Progress> {
    for (let tries = 1; ; tries++) {
      try {
        return await this.advance(erasure);
      } catch (error) {
        if (tries === TRIES_A_STEP || asProblem(error).status !== 503 || this.task.isStopped) throw error;
        await sleep(RETRY_MS);
      }
    }
  }

  private async advance(erasure: Erasure): Promise<Progress> {
    const { next, record } = erasure.progress;
    if ('target' in next) return this.rows.advance(erasure, { next, record });
    if ('workspace' in next) return this.workspaces.advance({ next, record });
    await this.keeper.keepAll(erasure.keeperId);
    await this.cleanup.purge();
    return { next: { stage: 'done' }, record };
  }
}
