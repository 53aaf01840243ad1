import { hash, randomUUID } from 'node:crypto';
import { constants, createReadStream, existsSync, linkSync } from 'node:fs';
import { access, type FileHandle, lstat, open, readdir, readFile, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { renameOver, syncPath } from '@weir/shared/platform/disk';
import { codeOf } from '@weir/shared/contracts/problems';
import {
  type Content,
  type Digest,
  digestOfStream,
  type Drive,
  foreignObject,
  type ObjectStore,
  type Permit,
} from '../destination';
import { entryAt, explaining, makeDirectory, UNFINISHED } from './dir-files';
import { checkConfined, type DirTarget } from './dir-target';

/** What `link` fails with on FAT, and on some network and cloud drives. Node has no name for macOS's EOPNOTSUPP. */
const NO_HARD_LINKS = ['EPERM', 'ENOTSUP', 'ENOSYS', 'EISDIR', 'Unknown system error -102'];
const READ_BYTES = 1024 * 1024;

/** While the drive is away it writes nothing, and calls no object missing. */
export class DirStore implements ObjectStore {
  constructor(
    private readonly target: DirTarget,
    private readonly drive: Drive,
  ) {}

  probe(): Promise<void> {
    return explaining(this.target, async () => {
      await makeDirectory(this.target.path, this.target);
      await access(this.target.path, constants.W_OK);
    });
  }

  create(location: string, content: Content, permit: Permit): Promise<boolean> {
    return this.write(location, content, permit, publish);
  }

  async replace(location: string, content: Content, permit: Permit): Promise<void> {
    await this.write(location, content, permit, (unfinished, path) => {
      renameOver(unfinished, path);
      return true;
    });
  }

  list(folder: string): Promise<string[]> {
    return explaining(this.target, async () => {
      const path = join(this.target.path, folder);
      await checkConfined(path, this.target);
      if (await entryAt(path, stat)) return readdir(path);
      await this.drive.check();
      return [];
    });
  }

  read(location: string): Promise<Buffer | undefined> {
    return explaining(this.target, async () => {
      const path = await this.existingFile(location);
      return path === undefined ? undefined : readFile(path);
    });
  }

  move(location: string, to: string): Promise<void> {
    return explaining(this.target, async () => {
      const from = await this.existingFile(location);
      if (from === undefined) return;
      const path = join(this.target.path, to);
      await makeDirectory(dirname(path), this.target);
      await rename(from, path);
      await syncPath(dirname(path));
    });
  }

  remove(location: string): Promise<void> {
    return explaining(this.target, async () => {
      const path = await this.existingFile(location);
      if (path !== undefined) await rm(path, { force: true });
    });
  }

  uriOf(location: string): string {
    return join(this.target.path, location);
  }

  recover(location: string): Promise<void> {
    return explaining(this.target, async () => {
      const folder = join(this.target.path, UNFINISHED);
      await checkConfined(folder, this.target);
      for (const name of existsSync(folder) ? await readdir(folder) : []) {
        if (name.startsWith(prefixOf(location))) await rm(join(folder, name), { force: true });
      }
      const path = join(this.target.path, location);
      if (existsSync(path)) await syncPath(dirname(path));
    });
  }

  digest(location: string): Promise<Digest | undefined> {
    return explaining(this.target, async () => {
      const path = await this.existingFile(location);
      if (path === undefined) return undefined;
      return digestOfStream(createReadStream(path, { highWaterMark: READ_BYTES }));
    });
  }

  private write(
    location: string,
    content: Content,
    permit: Permit,
    place: (unfinished: string, path: string) => boolean,
  ): Promise<boolean> {
    return explaining(this.target, async () => {
      const path = join(this.target.path, location);
      const unfinished = join(this.target.path, UNFINISHED, `${prefixOf(location)}${randomUUID()}.tmp`);
      await this.drive.check();
      await makeDirectory(dirname(path), this.target);
      await makeDirectory(dirname(unfinished), this.target);
      try {
        permit.check();
        await writeDurably(unfinished, content, permit);
        permit.check();
        if (!place(unfinished, path)) return false;
      } finally {
        await rm(unfinished, { force: true });
      }
      await syncPath(dirname(path));
      // Had the drive gone just after the first check, the file would be on another disk.
      await this.drive.check();
      return true;
    });
  }

  private async existingFile(location: string): Promise<string | undefined> {
    const path = join(this.target.path, location);
    await checkConfined(path, this.target);
    if (!(await entryAt(path, lstat))) {
      await this.drive.check();
      return undefined;
    }
    // Reading a pipe or a device would never end, and would take one of the process's few I/O threads.
    if (!(await entryAt(path, stat))?.isFile()) throw foreignObject(location, 'is not a file');
    return path;
  }
}

function prefixOf(location: string): string {
  return `${hash('sha256', location).slice(0, 16)}-`;
}

async function writeDurably(path: string, content: Content, permit: Permit): Promise<void> {
  const file = await open(path, 'wx');
  try {
    if (Array.isArray(content)) await writeAll(file, content);
    else {
      for await (const part of content()) {
        permit.check();
        await writeAll(file, [part]);
      }
    }
    await file.sync();
  } finally {
    await file.close();
  }
}

async function writeAll(file: FileHandle, parts: Buffer[]): Promise<void> {
  const { bytesWritten } = await file.writev(parts);
  // `writev` reports a disk that fills up half-way as a short write. Writing on gives the error.
  if (bytesWritten < parts.reduce((bytes, part) => bytes + part.length, 0))
    await file.appendFile(Buffer.concat(parts).subarray(bytesWritten));
}

/** Synchronous, so that nothing runs between the permit's check and the file's appearance. */
function publish(unfinished: string, path: string): boolean {
  try {
    linkSync(unfinished, path);
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return false;
    if (!NO_HARD_LINKS.includes(codeOf(error) ?? '')) throw error;
    if (existsSync(path)) return false;
    renameOver(unfinished, path);
  }
  return true;
}
