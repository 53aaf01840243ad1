import { setImmediate as nextTurn } from 'node:timers/promises';

interface Waiting<Job, Result> {
  job: Job;
  weight: number;
  resolve: (result: Result) => void;
  reject: (error: unknown) => void;
}

/**
 * Runs jobs in groups: those that arrive while their queue's group is running form the next one. A lone job waits for
 * nothing, and one queue never waits for another.
 */
export class Batcher<Job, Result> {
  private readonly queues = new Map<string, Waiting<Job, Result>[]>();

  /** `work` gives a result for each job. A group takes no more jobs once it weighs `maxWeight`. */
  constructor(
    private readonly work: (jobs: Job[]) => Promise<Result[]>,
    private readonly maxWeight: number,
  ) {}

  submit(queueName: string, job: Job, weight: number): Promise<Result> {
    return new Promise((resolve, reject) => {
      const waiting = { job, weight, resolve, reject };
      const queue = this.queues.get(queueName);
      if (queue) queue.push(waiting);
      else void this.drain(queueName, [waiting]);
    });
  }

  private async drain(queueName: string, queue: Waiting<Job, Result>[]): Promise<void> {
    this.queues.set(queueName, queue);
    while (queue.length > 0) {
      // Lets in the other jobs that arrive in this turn of the event loop.
      await nextTurn();
      let size = 0;
      for (let weight = 0; size < queue.length && weight < this.maxWeight;) weight += queue[size++]!.weight;
      const group = queue.splice(0, size);
      try {
        const results = await this.work(group.map(({ job }) => job));
        group.forEach(({ resolve }, at) => resolve(results[at]!));
      } catch (error) {
        for (const { reject } of group) reject(error);
      }
    }
    this.queues.delete(queueName);
  }
}
