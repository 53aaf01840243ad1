import { timeInId } from '@weir/agents/usage';
import type { PlacedMark } from './marked-segment';

/** A replay is written in one burst, and a model takes longer than this to answer. */
const PAUSE_MS = 500;
/** In a turn that began after the fork, only a much shorter gap counts as part of the replay. */
const PAUSE_IN_OWN_TURN_MS = 100;

/** Finds where a fork's replay of its parent's history ends. No line marks that, and the times are rewritten. */
export class ForkReplay {
  private isOpen: boolean;
  private threadBeganMs: number;
  private turnBeganMs = 0;
  private burstEndMs: number;

  /** A thread with no header, which may have expired or been withheld, is treated as a possible fork. */
  constructor(
    thread: string,
    header: PlacedMark | undefined,
    private readonly parentTotals: ReadonlySet<number>,
  ) {
    this.isOpen = header?.kind !== 'start';
    this.threadBeganMs = timeInId(thread);
    this.burstEndMs = header?.kind === 'fork' ? header.timeMs : -Infinity;
  }

  observe({ kind, id, timeMs }: PlacedMark): void {
    if (kind === 'header') {
      this.isOpen = true;
      this.threadBeganMs = Math.max(this.threadBeganMs, id);
      this.turnBeganMs = 0;
      this.burstEndMs = Math.max(this.burstEndMs, timeMs);
    } else if (kind === 'turn') {
      this.turnBeganMs = id || this.turnBeganMs;
      this.joinsBurst(timeMs, PAUSE_MS);
    }
  }

  /** Whether a token event is replayed from the parent. The first that is not ends the replay. */
  holds({ id, timeMs }: PlacedMark): boolean {
    if (!this.isOpen) return false;
    const isDated = this.turnBeganMs > 0 && this.threadBeganMs > 0;
    const isOldTurn = isDated && this.turnBeganMs < this.threadBeganMs;
    const isInBurst = this.joinsBurst(timeMs, isDated && !isOldTurn ? PAUSE_IN_OWN_TURN_MS : PAUSE_MS);
    this.isOpen = isOldTurn || isInBurst || this.parentTotals.has(id);
    return this.isOpen;
  }

  private joinsBurst(timeMs: number, pauseMs: number): boolean {
    const joins = timeMs - this.burstEndMs < pauseMs;
    if (joins) this.burstEndMs = Math.max(this.burstEndMs, timeMs);
    return joins;
  }
}
