import { codeOf, messageOf, Problem, REBUILD } from '../../contracts/problems';

const DISK_FULL_CODES = ['ENOSPC', 'EDQUOT'];
/** What a new database would meet too. */
const NOT_DAMAGE =
  /has been closed|permission denied|not permitted|read-only file|I\/O error|too many open|out of memory|\b(EACCES|EPERM|EROFS|EIO|EMFILE|ENOTDIR)\b/i;

export function isDiskFull(error: unknown): boolean {
  return DISK_FULL_CODES.includes(codeOf(error) ?? '');
}

export function explainFailure(dataDir: string, error: unknown, lastLogLine?: string): Problem {
  if (isDiskFull(error)) {
    return new Problem(
      507,
      'disk-full',
      `The disk is full: the database in ${dataDir} cannot be written. Nothing already stored is lost. ` +
        'Free some space, then try again.',
    );
  }
  const cause = lastLogLine ?? messageOf(error);
  const failure = `The database in ${dataDir} cannot run: ${cause}.`;
  if (NOT_DAMAGE.test(cause))
    return new Problem(503, 'database-failed', `${failure} Check that folder and its disk, then try again.`);
  const ways = `Stop Weir and restore a backup of that folder, or run "${REBUILD}", which sets it aside and keeps your rules and erasures.`;
  return new Problem(503, 'database-damaged', `${failure} If that lasts, it is damaged. ${ways}`, {
    remedy: REBUILD,
  });
}
