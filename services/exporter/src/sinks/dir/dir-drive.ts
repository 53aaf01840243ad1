import { readdir, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Problem } from '@weir/shared/contracts/problems';
import type { Drive } from '../destination';
import { folderOf, type Sink } from '../sink';
import { entryAt, explaining, makeDirectory, UNFINISHED } from './dir-files';
import { checkConfined, type DirTarget } from './dir-target';

/** Beside `rows/`, which people move away. A mark is an empty folder, so tools that move files leave it. */
const MARKS = '.weir-sinks';

/** Tells a sink's own directory from whatever is at its path while its drive is away. */
export class DirDrive implements Drive {
  private readonly markPath: string;

  constructor(
    private readonly target: DirTarget,
    private readonly sink: Sink,
  ) {
    this.markPath = join(target.path, MARKS, sink.mark ?? sink.id);
  }

  check(): Promise<void> {
    return explaining(this.target, async () => {
      await checkConfined(this.markPath, this.target);
      if (await entryAt(this.markPath, stat)) return;
      const { name, target } = this.sink;
      const found = (await this.has(''))
        ? `${target} is not the folder that this sink delivers to`
        : `${target} is not there`;
      throw new Problem(
        409,
        'target-away',
        `${found}. Connect its drive, and the sink goes on by itself. ` +
          `If the folder is gone for good, run "weir receipts repair ${name} --new-folder".`,
      );
    });
  }

  mark(): Promise<void> {
    return explaining(this.target, () => makeDirectory(this.markPath, this.target));
  }

  has(location: string): Promise<boolean> {
    return explaining(this.target, async () => {
      const path = join(this.target.path, location);
      await checkConfined(path, this.target);
      return (await entryAt(path, stat)) !== undefined;
    });
  }

  async showsUse(sinkIds: string[]): Promise<boolean> {
    if ((await this.has(folderOf(this.sink))) || (await this.has(folderOf(this.sink, 'runs')))) return true;
    if (!(await this.has(UNFINISHED))) return false;
    // Its folders were moved away, unless this is the drive of another Weir.
    const folders = [...(await this.namesIn('rows')), ...(await this.namesIn('runs'))];
    return folders.every((folder) => sinkIds.some((id) => folder.endsWith(id)));
  }

  async mayBeAsAdded(addedAt: Date): Promise<boolean> {
    if (!(await this.has(''))) return false;
    if ((await this.namesIn('')).length > 0) return true;
    return explaining(this.target, async () => {
      const { path } = this.target;
      const [own, parent] = [await stat(path), await stat(dirname(path))];
      return own.dev !== parent.dev || Math.floor(own.birthtimeMs) <= addedAt.getTime();
    });
  }

  private async namesIn(folder: string): Promise<string[]> {
    if (!(await this.has(folder))) return [];
    return explaining(this.target, () => readdir(join(this.target.path, folder)));
  }
}
