import { asProblem, codeOf, messageOf, Problem } from '@weir/shared/contracts/problems';

/** A problem document that a server sent. */
export class Refusal extends Problem {}

export function wrongUsage(message: string): Problem {
  return new Problem(400, 'invalid-usage', message);
}

/** The services are another bundle, with a `Problem` class of their own. */
export function toProblem(error: unknown): Problem {
  if (error instanceof Problem) return error;
  const { status, details } = (error ?? {}) as Partial<Problem>;
  const code = codeOf(error);
  return code && status ? new Problem(status, code, messageOf(error), details) : asProblem(error);
}

/** For a read whose failure means only that there is nothing to go by. */
export function orNothing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export function exitStatusOf(problem: Problem): 1 | 2 {
  const isAboutUsage = !(problem instanceof Refusal) || problem.code.startsWith('invalid-');
  return problem.status === 400 && isAboutUsage ? 2 : 1;
}
