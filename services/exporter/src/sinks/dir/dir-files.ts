import type { Stats } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { syncPath } from '@weir/shared/platform/disk';
import { asProblem, codeOf, messageOf, Problem } from '@weir/shared/contracts/problems';
import { checkConfined, type DirTarget } from './dir-target';

/** Beside `rows/`, so that no reader of that meets half a file. */
export const UNFINISHED = '.weir-unfinished';

export async function entryAt(
  path: string,
  look: (path: string) => Promise<Stats>,
): Promise<Stats | undefined> {
  try {
    return await look(path);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

export async function makeDirectory(path: string, target: DirTarget): Promise<void> {
  await checkConfined(path, target);
  const firstMade = await mkdir(path, { recursive: true });
  if (firstMade === undefined) return;
  // A new directory is durable only when the one that lists it is.
  for (let made = path; made.length >= firstMade.length; made = dirname(made)) await syncPath(dirname(made));
}

/** Turns the system's errors into problems that name the target. */
export async function explaining<Result>({ path }: DirTarget, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof Problem) throw error;
    if (asProblem(error).code === 'disk-full') {
      throw new Problem(507, 'disk-full', `The disk that holds ${path} is full. Free some space there.`);
    }
    throw new Problem(
      422,
      'target-unusable',
      `Weir cannot use ${path} (${messageOf(error)}). Make it a writable directory.`,
    );
  }
}
