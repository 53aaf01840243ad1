import { Problem } from '../../contracts/problems';

/** Rejects when the time is up. The work itself goes on. */
export function withTimeout<Result>(ms: number, work: Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Problem(503, 'timed-out', `No answer came in ${ms} ms.`)), ms);
    void work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
