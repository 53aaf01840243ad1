import { codeOf, messageOf } from '@weir/shared/problems';
import type { Bookmarks } from './bookmarks';
import { cutShortAt, FileReading } from './file-reading';
import { OpenFile, stampOf } from './open-file';
import type { FileFormat, FileTask, ReadSettings, SealingPart } from './reading';
import { rowMaker } from './row-maker';
import { survey, type Survey } from './survey';

/** The file's lines after its cursor, or all of them if what the cursor covers has changed. */
export async function* readFile(
  task: FileTask,
  settings: ReadSettings,
  bookmarks: Bookmarks,
): AsyncGenerator<SealingPart> {
  let file: OpenFile | undefined;
  try {
    file = new OpenFile(task.path);
    yield* readOpenFile(file, task, settings, bookmarks);
  } catch (error) {
    // The clients move and delete their files; a moved one is found at its new place.
    if (codeOf(error) === 'ENOENT' && !task.isNamed) return;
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
  const readingAs = async (format: FileFormat): Promise<FileReading> =>
    new FileReading(file, await rowMaker(format, file, settings.machine), settings, bookmarks);
  await file.verify();
  const { cursor } = task;
  const isPlaced = cursor !== undefined && !cursor.format.isUnplaced;
  if (isPlaced && (yield* (await readingAs(cursor.format)).parts(cursor))) return;

  const found = await survey(file, { home: settings.machine.userHome }, settings.redacts);
  const { format } = found;
  if (!format || (format.isUnplaced && !file.isIdle)) {
    yield { ...emptyPart(task.path), bytesRead: file.stats.size, ...whyNotRead(file, found, task) };
    return;
  }
  if (cursor && !isPlaced) {
    // A session that was given up on has carried on, and may have named its cwd since.
    const resumed = { ...cursor.format, firstCwd: format.firstCwd };
    if (yield* (await readingAs(resumed)).parts(cursor)) return;
  }
  yield* (await readingAs(format)).parts();
}

function emptyPart(path: string): SealingPart {
  return { path, drafts: Promise.resolve([]), rowBytes: 0, rejected: [], bytesRead: 0 };
}

function whyNotRead(file: OpenFile, found: Survey, task: FileTask): Partial<SealingPart> {
  if (found.lines === 0) return file.isCutShort ? cutShortAt(1, file) : { stamp: stampOf(file.stats) };
  if (found.format) {
    const taken = task.cursor?.format.isUnplaced ? task.cursor.lines : 0;
    // One that has not grown may have been rewritten, so all of it waits.
    const lines = found.lines > taken ? found.lines - taken : found.lines;
    return { pending: { lines, reason: 'The session has not named its directory yet.' } };
  }
  if (found.mayBeUnfinished && !file.isIdle) {
    return { pending: { lines: found.lines, reason: 'No line shows yet that this is a transcript.' } };
  }
  const reason =
    'The file is not a Claude Code or Codex transcript or an ATIF trajectory, and does not hold Weir rows.';
  if (found.hasRecords && !task.isNamed) return { skipped: reason };
  const fault = found.firstFault;
  return {
    rejected: [
      { file: task.path, line: fault?.line ?? 1, reason: fault ? `${fault.reason} ${reason}` : reason },
    ],
  };
}
