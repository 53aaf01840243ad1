import { join } from 'node:path';
import { asProblem, codeOf, messageOf, Problem, REBUILD } from '@weir/shared/contracts/problems';
import type { Safeguards } from '@weir/shared/contracts/safeguards';
import { DATABASE } from '@weir/shared/platform/home';

/** PostgreSQL's codes. Nothing that Weir asks as it starts can fail in a sound database. */
const SQL_STATE = /^[0-9FPX][0-9A-Z]{4}$/;

/** Whether a rebuilt database would withhold all that the lost one did. */
export function keepsRules({ lacking }: Safeguards): boolean {
  return lacking.every((part) => part === 'sinks' || part === 'erasures');
}

export function databaseLost(home: string, safeguards: Safeguards): Problem {
  const cause = `This home has been used before, but its database, ${join(home, DATABASE)}, is missing or empty.`;
  return refusal('database-lost', cause, safeguards);
}

export function databaseReplaced(home: string, safeguards: Safeguards): Problem {
  const cause = `The database in ${join(home, DATABASE)} is not the one that this home has used.`;
  return refusal('database-replaced', cause, safeguards);
}

/** Adds the ways back to an error that comes of damage to the home. */
export function explainHomeFailure(home: string, error: unknown): Problem {
  const problem = asProblem(error);
  if (problem.details.remedy) return problem;
  if (problem.code === 'wrong-data-key')
    return new Problem(
      500,
      problem.code,
      `${problem.message} If it is gone for good, "${REBUILD}" sets the data aside and starts again.`,
      { remedy: REBUILD },
    );
  const isDamage = error instanceof SyntaxError || SQL_STATE.test(codeOf(error) ?? '');
  if (problem.code !== 'internal' || !isDamage) return problem;
  return refusal(
    'database-damaged',
    `The database in ${join(home, DATABASE)} is damaged (${messageOf(error)}).`,
  );
}

function refusal(code: string, cause: string, safeguards?: Safeguards): Problem {
  const rules =
    safeguards && !keepsRules(safeguards)
      ? 'No copy of your rules and erasures is left, so it keeps every row local until you have set them again'
      : 'It sets aside what is there, and keeps the rules and erasures that are in the safeguards';
  const message = `${cause} Nothing is recorded or delivered. Put it back, or a backup of it, or run "${REBUILD}". ${rules}.`;
  return new Problem(500, code, message, { remedy: REBUILD });
}
