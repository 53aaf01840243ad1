import { CLIENT_NAMES, listed } from '@weir/agents/all-clients';
import { clientOf } from '@weir/agents/clients';
import { codeOf, messageOf } from '@weir/shared/contracts/problems';
import type { Bookmarks } from './bookmarks';
import { cutShortAt, FileReading } from './file-reading';
import { LineHistory } from './line-history';
import { OpenFile } from './open-file';
import type { FileCursor, FileFormat, FileTask, ReadSettings, SealingPart } from './reading';
import { rowMaker } from './row-maker';
import { readOrphan } from './side-files/read-orphan';
import { SideRows } from './side-files/side-rows';
import { linesOf, survey, type Survey } from './survey';

const MAX_SOUGHT_NAMES = 32;

/** The file's lines after its cursor, or all of them if what the cursor covers has changed. */
export async function* readFile(
  task: FileTask,
  settings: ReadSettings,
  bookmarks: Bookmarks,
): AsyncGenerator<SealingPart> {
  let file: OpenFile | undefined;
  try {
    if (task.orphanOf) {
      yield await readOrphan(task.path, task.orphanOf, settings);
      return;
    }
    file = new OpenFile(task.path);
    yield* readOpenFile(file, task, settings, bookmarks);
  } catch (error) {
    // The clients move and delete their files; a moved one is found at its new place.
    if (codeOf(error) === 'ENOENT' && !task.isNamed) return;
    // It has been reported already.
    if (task.onlyFor) return;
    const reason = `The file cannot be read: ${messageOf(error)}.`;
    yield { ...emptyPart(task.path), rejected: [{ file: task.path, line: null, reason }] };
  } finally {
    file?.close();
  }
}

async function* readOpenFile(
  file: OpenFile,
  task: FileTask,
  settings: ReadSettings,
  bookmarks: Bookmarks,
): AsyncGenerator<SealingPart> {
  const readingAs = async (format: FileFormat): Promise<FileReading> => {
    const layout = clientOf(format.source ?? '')?.sideFiles;
    const sideRows = layout ? SideRows.of(layout, file.path, settings.redacts) : undefined;
    const maker = await rowMaker(format, file, settings.machine, sideRows);
    return new FileReading(file, maker, settings, bookmarks, sideRows);
  };
  await file.verify();
  const { cursor, onlyFor } = task;
  if (onlyFor && !(await holdsAny(file, onlyFor))) return;
  const mustReread = onlyFor !== undefined || (cursor !== undefined && isOutdated(cursor));
  const isPlaced = cursor !== undefined && !cursor.format.isUnplaced;
  if (isPlaced && !mustReread && (yield* (await readingAs(cursor.format)).parts(cursor))) return;

  const found = await survey(file, { home: settings.machine.userHome }, settings.redacts);
  const { format } = found;
  if (!format || (format.isUnplaced && !file.isIdle)) {
    if (!onlyFor)
      yield { ...emptyPart(task.path), bytesRead: file.stats.size, ...whyNotRead(file, found, task) };
    return;
  }
  if (mustReread) {
    const intact = cursor && (await isCovered(file, cursor)) ? cursor : undefined;
    const reading = await readingAs({ ...format, firstSession: (intact?.format ?? format).firstSession });
    if (!onlyFor) return void (yield* intact ? reading.reread(intact) : reading.parts());
    for await (const part of reading.reread({ lines: Infinity }))
      yield { ...part, bytesRead: 0, isForSideFiles: true };
    return;
  }
  if (cursor && !isPlaced) {
    // A session that was given up on has carried on, and may have named its cwd since.
    const resumed = { ...cursor.format, firstCwd: format.firstCwd };
    if (yield* (await readingAs(resumed)).parts(cursor)) return;
  }
  yield* (await readingAs(format)).parts();
}

/** Whether the lines after it can be understood only with those before it. */
function isOutdated({ format, isBehind }: FileCursor): boolean {
  return isBehind === true || (format.source !== null && format.agent === undefined);
}

async function isCovered(file: OpenFile, cursor: FileCursor): Promise<boolean> {
  const history = new LineHistory();
  for await (const line of linesOf(file)) {
    if (history.add(line).ordinal === cursor.lines) return history.digest() === cursor.digest;
  }
  return false;
}

async function holdsAny(file: OpenFile, names: string[]): Promise<boolean> {
  // To look for more takes longer than to read the file.
  if (names.length > MAX_SOUGHT_NAMES) return true;
  for await (const { bytes } of linesOf(file)) if (names.some((name) => bytes.includes(name))) return true;
  return false;
}

function emptyPart(path: string): SealingPart {
  return { path, drafts: Promise.resolve([]), rowBytes: 0, rejected: [], bytesRead: 0 };
}

function whyNotRead(file: OpenFile, found: Survey, task: FileTask): Partial<SealingPart> {
  if (found.lines === 0) return file.isCutShort ? cutShortAt(1, file) : { stamp: file.stamp };
  if (found.format) {
    const taken = task.cursor?.format.isUnplaced ? task.cursor.lines : 0;
    // One that has not grown may have been rewritten, so all of it waits.
    const lines = found.lines > taken ? found.lines - taken : found.lines;
    return { pending: { lines, reason: 'The session has not named its directory yet.' } };
  }
  if (found.mayBeUnfinished && !file.isIdle) {
    return { pending: { lines: found.lines, reason: 'No line shows yet that this is a transcript.' } };
  }
  const reason = `The file is not a ${listed(CLIENT_NAMES, 'or')} transcript or an ATIF trajectory, and does not hold Weir rows.`;
  if (found.hasRecords && !task.isNamed) return { skipped: reason };
  const fault = found.firstFault;
  return {
    rejected: [
      { file: task.path, line: fault?.line ?? 1, reason: fault ? `${fault.reason} ${reason}` : reason },
    ],
  };
}
