import fs from 'node:fs';
import promises from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { replace } from '../engine/virtual-globals';
import type { Receivers } from './receivers';
import type { World } from './world';

/** A real folder for `dir` sinks. Each call on it happens when the seed says, and may fail or be a process's last. */
export class Disk {
  readonly root = fs.mkdtempSync(join(tmpdir(), 'weir-simulated-disk-'));
  private readonly descriptors = new Set<number>();

  constructor(
    private readonly world: World,
    private readonly receivers: Receivers,
  ) {}

  /** Returns what undoes this, and removes the folder. */
  mount(): () => void {
    const { linkSync } = fs;
    const readFile = this.step(fs.readFileSync);
    const undoings = [
      replace(promises, {
        access: this.step(fs.accessSync),
        lstat: this.step(fs.lstatSync),
        stat: this.step(fs.statSync),
        realpath: this.step(fs.realpathSync.native),
        mkdir: this.step(fs.mkdirSync),
        readdir: this.step(fs.readdirSync),
        readFile,
        rm: this.step(fs.rmSync),
        open: this.step((path: string, flags = 'r') => this.handleOf(fs.openSync(path, flags as string))),
      }),
      replace(fs, {
        createReadStream: (path: string) =>
          Readable.from({
            async *[Symbol.asyncIterator]() {
              yield await readFile(path);
            },
          }),
        linkSync: (unfinished: string, path: string) => {
          linkSync(unfinished, path);
          const location = path.slice(path.lastIndexOf('/rows/') + 1);
          this.receivers.receive('folder', location, fs.readFileSync(path), this.world.instant());
          this.world.hazard('crash after sending to a sink');
        },
      }),
    ];
    return () => {
      for (const undo of undoings) undo();
      for (const descriptor of this.descriptors) fs.closeSync(descriptor);
      fs.rmSync(this.root, { recursive: true });
    };
  }

  private handleOf(descriptor: number): object {
    const { world } = this;
    this.descriptors.add(descriptor);
    return {
      writev: async (parts: Buffer[]) => {
        await world.scheduler.sleep(world.ambushedMs());
        const bytesWritten = fs.writevSync(descriptor, parts);
        world.hazard('crash with a file half-written');
        return { bytesWritten };
      },
      // The power is never cut.
      sync: this.step(() => undefined),
      close: this.step(() => this.descriptors.delete(descriptor) && fs.closeSync(descriptor)),
    };
  }

  private step<Args extends unknown[], Result>(
    call: (...args: Args) => Result,
  ): (...args: Args) => Promise<Result> {
    const { world } = this;
    return async (...args) => {
      await world.scheduler.sleep(Math.ceil(world.latencyMs() / 10));
      if (world.strikes('disk error')) throw Object.assign(new Error('EIO: i/o error'), { code: 'EIO' });
      return call(...args);
    };
  }
}
