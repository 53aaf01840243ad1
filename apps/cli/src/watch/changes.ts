import { lstatSync, watch } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import type { BackendType, Event } from '@parcel/watcher';
import { isBesideTranscripts, SIDE_FILE_LAYOUTS } from '@weir/agents/all-clients';
import { storageOf } from '@weir/agents/storage';
import { messageOf } from '@weir/shared/contracts/problems';
import { orNothing } from '../failures';
import { entriesOf, identityOf, layoutOf, type WatchedPath, RUN_FILE_NAME } from './layout';

/** So many changes at once may have overflowed the system's queue, which the watcher does not report. */
const FLOOD = 2000;
/** Named, because the default looks for Watchman by starting a shell. */
const BACKENDS: Record<string, BackendType> = { linux: 'inotify', darwin: 'fs-events', win32: 'windows' };

/** Gathers the paths under some roots that need importing. */
export class Changes {
  private readonly paths = new Set<string>();
  private subscriptions: { unsubscribe(): Promise<void> | void }[] = [];
  private identity: string | undefined;

  constructor(
    private readonly roots: string[],
    private readonly onChange: () => void,
    private readonly warn: (text: string) => void,
  ) {}

  /** Whether changes may go unseen. The cure is to subscribe again, and then to look at everything. */
  get isStale(): boolean {
    return this.identity !== identityOf(this.roots);
  }

  markStale(): void {
    this.identity = undefined;
    this.onChange();
  }

  /** Sorted, so that a session's own file comes before the folder of its sub-agents. */
  take(): string[] {
    const paths = [...this.paths].sort();
    this.paths.clear();
    return paths;
  }

  async subscribe(): Promise<void> {
    await this.unsubscribe();
    this.identity = identityOf(this.roots);
    const { folders, files } = layoutOf(this.roots);
    for (const folder of folders) await this.attempt(folder.path, () => this.followFolder(folder));

    const byFolder = new Map<string, Map<string, string>>();
    for (const { path, real } of files) {
      byFolder.set(dirname(real), (byFolder.get(dirname(real)) ?? new Map<string, string>()).set(real, path));
    }
    for (const [folder, paths] of byFolder) await this.attempt(folder, () => this.followFiles(folder, paths));
  }

  async unsubscribe(): Promise<void> {
    for (const subscription of this.subscriptions.splice(0)) {
      // This fails when the folder is gone, and then so is its watch.
      await subscription.unsubscribe()?.catch(() => undefined);
    }
  }

  private async attempt(path: string, follow: () => Promise<void> | void): Promise<void> {
    try {
      await follow();
    } catch (error) {
      this.warn(`${path} cannot be watched (${messageOf(error)}), so it is looked at every five minutes.`);
    }
  }

  private async followFolder(folder: WatchedPath): Promise<void> {
    const { subscribe } = await import('@parcel/watcher');
    const receive = (error: Error | null, events: Event[]): void => {
      if (error || events.length >= FLOOD) return this.markStale();
      for (const event of events) this.consider(folder, event);
    };
    this.subscriptions.push(await subscribe(folder.real, receive, { backend: BACKENDS[process.platform] }));
  }

  /** Single files are watched through their folder, which sees them replaced, and without what is beneath it. */
  private followFiles(folder: string, paths: Map<string, string>): void {
    const watcher = watch(folder, (_, name) => {
      const path = paths.get(join(folder, name ?? ''));
      if (path) this.add(path);
    }).on('error', () => this.markStale());
    this.subscriptions.push({ unsubscribe: () => watcher.close() });
  }

  private consider(folder: WatchedPath, { type, path: real }: Event): void {
    const path = join(folder.path, relative(folder.real, real));
    if (real === folder.real) return this.markStale();
    if (isBesideTranscripts(path, true)) return;
    const stats = orNothing(() => lstatSync(real));
    if (stats?.isSymbolicLink()) return this.markStale();
    // A side file is imported with its session's transcript, which must be among what is watched.
    const file = stats?.isDirectory() ? join(path, '*') : path;
    const [session] = SIDE_FILE_LAYOUTS.flatMap(({ layout }) => layout.folderAbove(file) ?? []);
    if (session !== undefined && session.length <= folder.path.length) return;
    if (stats?.isDirectory()) {
      // A new folder is watched, but not the folders and links that it already held.
      return entriesOf(real).every((entry) => entry.isFile()) ? this.add(path) : this.markStale();
    }
    const isRead = RUN_FILE_NAME.test(path) || session !== undefined;
    if (isRead && type !== 'delete') return this.add(path);
    if (!storageOf(path)) return;
    // While a client compresses a file both exist. Given the folder, the import picks the one that is whole.
    this.add(type === 'delete' || path.endsWith('.zst') ? dirname(path) : path);
  }

  private add(path: string): void {
    if (this.paths.size >= FLOOD) return this.markStale();
    this.paths.add(path);
    this.onChange();
  }
}
