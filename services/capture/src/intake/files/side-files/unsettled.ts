import { basename, relative, sep } from 'node:path';
import type { FoundFile, FoundSession } from '../../sources/found';
import { IDLE_MS, msSinceChange } from '../../sources/open-file';
import type { FilePart, FileTask } from '../../sources/reading';

/** The side files that an import has yet to record, and what to read for them. */
export class UnsettledSideFiles {
  private readonly left: Set<string>;
  private readonly readWhole = new Set<string>();
  private readonly unfinished = new Set<string>();

  constructor(
    private readonly sessions: FoundSession[],
    unread: FoundFile[],
  ) {
    this.left = new Set(unread.map(({ path }) => path));
  }

  add({ path, sideFiles = [], isFromStart, pending }: FilePart): void {
    if (pending) this.unfinished.add(path);
    if (isFromStart && this.left.size > 0) this.readWhole.add(path);
    for (const file of sideFiles) this.left.delete(file.path);
  }

  /** The transcripts to read again, because a line that was read earlier may own one of them. */
  rereadings(): (FoundFile & Pick<FileTask, 'onlyFor'>)[] {
    return this.sessions.flatMap((session) => {
      const { layout, folder } = session;
      const left = this.leftIn(session).map(({ path }) => path);
      const names = [
        ...new Set(
          left.flatMap((path) => (layout.agentOfNote(path) === undefined ? stemOf(folder, path) : [])),
        ),
      ];
      return session.transcripts.flatMap((file) => {
        // Every file holds an empty name.
        const onlyFor = this.left.has(layout.noteOf(file.path)) ? [''] : names;
        return onlyFor.length === 0 || this.readWhole.has(file.path) ? [] : { ...file, onlyFor };
      });
    });
  }

  /** Those that no line owns. A new one waits for its line, and none is given up on while a transcript is unread. */
  orphans(isUnread: (transcript: string) => boolean): { tasks: FileTask[]; waiting: string[] } {
    const tasks: FileTask[] = [];
    const waiting: string[] = [];
    for (const session of this.sessions.filter(({ isWhole }) => isWhole)) {
      const mustWait = session.transcripts.some(({ path }) => this.unfinished.has(path) || isUnread(path));
      for (const file of this.leftIn(session)) {
        if (mustWait || msSinceChange(file.changedMs) < IDLE_MS) waiting.push(file.path);
        else
          tasks.push({
            ...file,
            orphanOf: {
              source: session.source,
              folder: session.folder,
              transcript: session.transcripts[0]?.path,
            },
          });
      }
    }
    return { tasks, waiting };
  }

  private leftIn({ sideFiles }: FoundSession): FoundFile[] {
    return sideFiles.filter(({ path }) => this.left.has(path));
  }
}

/** What its line spells: the name of the file or of its folder, or else the call that it is named after. */
function stemOf(folder: string, path: string): string {
  const [, name = basename(path)] = relative(folder, path).split(sep);
  return name.replace(/\.\w+$/, '');
}
