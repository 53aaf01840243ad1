import { hash, randomUUID } from 'node:crypto';
import { constants, createReadStream, existsSync, linkSync, renameSync, type Stats } from 'node:fs';
import { access, type FileHandle, lstat, mkdir, open, readdir, readFile, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { syncPath } from '@weir/shared/disk';
import { asProblem, codeOf, messageOf, Problem } from '@weir/shared/problems';
import {
  type Content,
  type Digest,
  digestOfStream,
  foreignObject,
  type ObjectStore,
  type Permit,
} from '../destination';
import { checkConfined, type DirTarget } from './dir-target';

/** Beside `rows/`, so that no reader of that meets half a file. */
const UNFINISHED = '.weir-unfinished';
/** What `link` fails with on FAT, and on some network and cloud drives. */
const NO_HARD_LINKS = ['EPERM', 'ENOTSUP', 'ENOSYS', 'EISDIR'];
const READ_BYTES = 1024 * 1024;

export class DirStore implements ObjectStore {
  constructor(private readonly target: DirTarget) {}

  probe(): Promise<void> {
    return this.explaining(async () => {
      await this.makeDirectory(this.target.path);
      await access(this.target.path, constants.W_OK);
    });
  }

  create(location: string, content: Content, permit: Permit): Promise<boolean> {
    return this.write(location, content, permit, publish);
  }

  async replace(location: string, content: Buffer[], permit: Permit): Promise<void> {
    await this.write(location, content, permit, (unfinished, path) => {
      renameSync(unfinished, path);
      return true;
    });
  }

  list(folder: string): Promise<string[]> {
    return this.explaining(async () => {
      // A target that is not mounted would look like one that got nothing.
      await stat(this.target.path);
      const path = join(this.target.path, folder);
      await checkConfined(path, this.target);
      return (await entryAt(path, stat)) ? readdir(path) : [];
    });
  }

  read(location: string): Promise<Buffer | undefined> {
    return this.explaining(async () => {
      const path = await this.existingFile(location);
      return path === undefined ? undefined : readFile(path);
    });
  }

  remove(location: string): Promise<void> {
    return this.explaining(async () => {
      const path = await this.existingFile(location);
      if (path !== undefined) await rm(path, { force: true });
    });
  }

  uriOf(location: string): string {
    return join(this.target.path, location);
  }

  recover(location: string): Promise<void> {
    return this.explaining(async () => {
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
    return this.explaining(async () => {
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
    return this.explaining(async () => {
      const path = join(this.target.path, location);
      const unfinished = join(this.target.path, UNFINISHED, `${prefixOf(location)}${randomUUID()}.tmp`);
      await this.makeDirectory(dirname(path));
      await this.makeDirectory(dirname(unfinished));
      try {
        permit.check();
        await writeDurably(unfinished, content, permit);
        permit.check();
        if (!place(unfinished, path)) return false;
      } finally {
        await rm(unfinished, { force: true });
      }
      await syncPath(dirname(path));
      return true;
    });
  }

  private async existingFile(location: string): Promise<string | undefined> {
    const path = join(this.target.path, location);
    await checkConfined(path, this.target);
    if (!(await entryAt(path, lstat))) return undefined;
    // Reading a pipe or a device would never end, and would take one of the process's few I/O threads.
    if (!(await entryAt(path, stat))?.isFile()) throw foreignObject(location, 'is not a file');
    return path;
  }

  private async makeDirectory(path: string): Promise<void> {
    await checkConfined(path, this.target);
    const firstMade = await mkdir(path, { recursive: true });
    if (firstMade === undefined) return;
    // A new directory is durable only when the one that lists it is.
    for (let made = path; made.length >= firstMade.length; made = dirname(made))
      await syncPath(dirname(made));
  }

  private async explaining<Result>(work: () => Promise<Result>): Promise<Result> {
    try {
      return await work();
    } catch (error) {
      if (error instanceof Problem) throw error;
      const { path } = this.target;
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
}

function prefixOf(location: string): string {
  return `${hash('sha256', location).slice(0, 16)}-`;
}

async function entryAt(path: string, look: (path: string) => Promise<Stats>): Promise<Stats | undefined> {
  try {
    return await look(path);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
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
    renameSync(unfinished, path);
  }
  return true;
}
