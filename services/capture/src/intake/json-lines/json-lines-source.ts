import { CLIENT_NAMES, listed } from '@weir/agents/all-clients';
import { clientOf } from '@weir/agents/clients';
import { codeOf, messageOf } from '@weir/shared/contracts/problems';
import { Bookmarks } from './bookmarks';
import { cutShortAt, FileReading } from './file-reading';
import { LineHistory } from './line-history';
import type { FoundFile } from '../sources/found';
import { OpenFile, transcriptStamp } from '../sources/open-file';
import type { LinesCursor, LinesPart } from './lines-cursor';
import type { FileFormat } from '../transcripts/file-format';
import type { FileTask, ReadSettings, TranscriptSource } from '../sources/reading';
import { rowMaker } from '../transcripts/transcript-rows';
import { readOrphan } from './read-orphan';
import { SideRows } from '../transcripts/side-rows';
import { readLines, survey, type Survey } from './survey';

const MAX_SOUGHT_NAMES = 32;

/** Files that hold a JSON object on each line, plain or compressed. */
export class JsonLinesSource implements TranscriptSource<LinesCursor> {
  private readonly bookmarks = new Bookmarks();

  stampOf({ stamp }: FoundFile): string {
    return transcriptStamp(stamp);
  }

  read(task: FileTask<LinesCursor>, settings: ReadSettings): AsyncGenerator<LinesPart> {
    return readFile(task, settings, this.bookmarks);
  }
}

async function* readFile(
  task: FileTask<LinesCursor>,
  settings: ReadSettings,
  bookmarks: Bookmarks,
): AsyncGenerator<LinesPart> {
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
  task: FileTask<LinesCursor>,
  settings: ReadSettings,
  bookmarks: Bookmarks,
): AsyncGenerator<LinesPart> {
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
function isOutdated({ format, isBehind }: LinesCursor): boolean {
  return isBehind === true || (format.source !== null && format.agent === undefined);
}

async function isCovered(file: OpenFile, cursor: LinesCursor): Promise<boolean> {
  const history = new LineHistory();
  for await (const line of readLines(file)) {
    if (history.add(line).ordinal === cursor.lines) return history.digest() === cursor.digest;
  }
  return false;
}

async function holdsAny(file: OpenFile, names: string[]): Promise<boolean> {
  // To look for more takes longer than to read the file.
  if (names.length > MAX_SOUGHT_NAMES) return true;
  for await (const { bytes } of readLines(file)) if (names.some((name) => bytes.includes(name))) return true;
  return false;
}

function emptyPart(path: string): LinesPart {
  return { path, drafts: Promise.resolve([]), rowBytes: 0, rejected: [], bytesRead: 0 };
}

function whyNotRead(file: OpenFile, found: Survey, task: FileTask<LinesCursor>): Partial<LinesPart> {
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
