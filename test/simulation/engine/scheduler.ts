const realImmediate = setImmediate;
/** Far more than any seed needs. */
const MOST_TASKS = 50_000;

/** What a kill or a freeze takes as a whole. */
export class Process {
  isDead = false;
  frozenUntil = 0;
  readonly onDeath = new Set<() => void>();

  constructor(readonly name: string) {}

  kill(): void {
    this.isDead = true;
    for (const tell of this.onDeath) tell();
  }
}

export interface Task {
  atMs: number;
  owner: Process;
  action: (() => void) | undefined;
}

/**
 * Virtual time. It runs one task, lets every promise that this settles run, and only then takes the next. No promise
 * is shared by two processes, so whatever runs belongs to the task's owner, and a dead one's code never runs again.
 */
export class Scheduler {
  /** Clients, brokers and sinks. */
  readonly outside = new Process('outside');
  current = this.outside;
  nowMs = 0;
  /** The next to run is last. */
  private readonly tasks: Task[] = [];

  after(ms: number, action: () => void, owner = this.current): Task {
    return this.enqueue({ atMs: this.nowMs + ms, owner, action });
  }

  sleep(ms: number): Promise<void> {
    return new Promise((resolve) => this.after(ms, resolve));
  }

  /** Runs `work` in another process and brings back how it ended, which is undefined if that process died. */
  visit<Result>(
    process: Process,
    work: () => Promise<Result>,
  ): Promise<PromiseSettledResult<Result> | undefined> {
    const visitor = this.current;
    return new Promise((resolve) => {
      const end = (outcome?: PromiseSettledResult<Result>): void => {
        if (process.onDeath.delete(end)) this.after(0, () => resolve(outcome), visitor);
      };
      process.onDeath.add(end);
      if (process.isDead) end();
      this.after(0, () => void Promise.allSettled([work()]).then(([outcome]) => end(outcome)), process);
    });
  }

  /** Lets time pass until `story` has ended. */
  async run(story: () => Promise<void>): Promise<void> {
    let outcome: PromiseSettledResult<void> | undefined;
    this.after(0, () => void Promise.allSettled([story()]).then(([settled]) => (outcome = settled)));
    for (let left = MOST_TASKS; !outcome; left--) {
      if (left === 0) throw new Error('The story does not end.');
      const task = this.tasks.pop();
      if (!task) throw new Error('Everything waits, and nothing is due.');
      if (!task.action || task.owner.isDead) continue;
      this.nowMs = Math.max(this.nowMs, task.atMs);
      if (task.owner.frozenUntil > this.nowMs) {
        // What fell due meanwhile comes in any order, so a reply can overtake the timer that should have ended its wait.
        this.enqueue(Object.assign(task, { atMs: task.owner.frozenUntil + (task.atMs % 4) }));
        continue;
      }
      this.current = task.owner;
      task.action();
      await new Promise(realImmediate);
    }
    if (outcome.status === 'rejected') throw outcome.reason;
  }

  private enqueue(task: Task): Task {
    const later = this.tasks.findLastIndex(({ atMs }) => atMs > task.atMs);
    this.tasks.splice(later + 1, 0, task);
    return task;
  }
}
