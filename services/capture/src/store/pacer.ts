import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { KeyedSemaphore } from '@weir/shared/platform/tasks';
import type { Workspace } from '@weir/shared/contracts/workspace';

/** A workspace is busy once it has sent this much, and until a whole window passes in which it sends less. */
const BUSY_BYTES = 1024 * 1024;
const WINDOW_MS = 2000;
/** Long enough for a quiet workspace's rows to be stored, or once stored to be delivered. */
const PAUSE_MS = 60;
/** Pauses take at most `share` of the time, however many workspaces are quiet. `savedMs` caps the unused time. */
const PAUSES = { share: 0.5, savedMs: 500 };

/** Shares the process between workspaces, so that a flood from one does not delay another's few rows. */
@Injectable()
export class Pacer {
  private readonly reading = new KeyedSemaphore();
  /** Bytes by workspace id. */
  private window = { endsAt: 0, sent: new Map<string, number>(), sentBefore: new Map<string, number>() };
  private readonly pause = { forId: '', until: 0, savedMs: PAUSES.savedMs, savedAt: 0 };

  /** Call it before each step of work. A quiet workspace pauses the busy ones, and a busy one waits out the pause. */
  async giveWay({ id }: Workspace): Promise<void> {
    if (!this.isBusy(id)) return this.pauseOthers(id);
    for (let ms; (ms = this.pausedMs(id)) > 0;) await sleep(ms);
  }

  /** How much longer the workspace's work must wait. */
  pausedMs(id: string): number {
    if (this.pause.forId === id || !this.isBusy(id)) return 0;
    return Math.max(Math.ceil(this.pause.until - performance.now()), 0);
  }

  /** Runs `work`, which parses `bytes`. A busy workspace runs one such piece for each turn of the event loop. */
  async read(workspace: Workspace, bytes: number, work: () => unknown): Promise<void> {
    this.count(workspace.id, bytes);
    if (!this.isBusy(workspace.id)) return void (await work());
    await this.reading.run(workspace.id, async () => {
      await this.giveWay(workspace);
      await work();
      await nextTurn();
    });
  }

  /** A quiet workspace pauses the busy ones again afterwards, for its rows to be delivered. */
  async store<Result>(workspace: Workspace, append: () => Promise<Result>): Promise<Result> {
    await this.giveWay(workspace);
    const result = await append();
    if (!this.isBusy(workspace.id)) this.pauseOthers(workspace.id);
    return result;
  }

  private pauseOthers(forId: string): void {
    const [{ pause }, now] = [this, performance.now()];
    pause.savedMs = Math.min(pause.savedMs + (now - pause.savedAt) * PAUSES.share, PAUSES.savedMs);
    pause.savedAt = now;
    const addedMs = now + PAUSE_MS - Math.max(pause.until, now);
    if (addedMs > pause.savedMs) return;
    Object.assign(pause, { forId, until: now + PAUSE_MS, savedMs: pause.savedMs - addedMs });
  }

  private count(id: string, bytes: number): void {
    const now = performance.now();
    if (now >= this.window.endsAt) {
      const sentBefore = now < this.window.endsAt + WINDOW_MS ? this.window.sent : new Map<string, number>();
      this.window = { endsAt: now + WINDOW_MS, sent: new Map(), sentBefore };
    }
    this.window.sent.set(id, (this.window.sent.get(id) ?? 0) + bytes);
  }

  private isBusy(id: string): boolean {
    if (performance.now() >= this.window.endsAt + WINDOW_MS) return false;
    return [this.window.sent, this.window.sentBefore].some((sent) => (sent.get(id) ?? 0) > BUSY_BYTES);
  }
}
