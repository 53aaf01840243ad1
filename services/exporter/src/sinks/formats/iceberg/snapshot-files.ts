import { randomInt } from 'node:crypto';
import { win32 } from 'node:path';
import { type Delivered, sizeAndHashOf, NO_ROWS, type ObjectStore, type Payload } from '../../destination';
import { decodeAvro } from './avro';
import {
  type DataFile,
  describeFile,
  dueForMerging,
  encodeManifests,
  type ManifestEntry,
  filesIn,
  type ManifestListEntry,
} from './manifests';
import { lastSequence, type Snapshot, type TableState, withFiles } from './metadata';
import { tableBusy, tableDamaged } from './versions';

/** The most that `randomInt` gives. It survives JSON in any language. */
const MAX_SNAPSHOT_ID = 2 ** 48;

/** Files are found by name alone, since exporters may mount one directory at different paths. */
const nameOf = (uri: string): string => win32.basename(uri);

/** A table's manifests and manifest lists. */
export class SnapshotFiles {
  /** The table only grows, so what was once in it needs no second look. */
  private readonly dataFiles = new Set<string>();
  private readonly manifestsRead = new Set<string>();

  constructor(
    private readonly store: ObjectStore,
    private readonly folder: string,
  ) {}

  /** Writes the files of a snapshot that appends the payload. No reader finds them until it is committed. */
  stage(state: TableState, payload: Payload): Promise<TableState> {
    const added = describeFile(this.store.uriOf(payload.location), payload);
    return this.stageFiles(state, [payload], [added], lastSequence(state) + 1);
  }

  /** The same, for a first snapshot of data files that are there already. */
  async stageAll(state: TableState, files: Delivered[], sequence: number): Promise<TableState> {
    const added: DataFile[] = [];
    for (const file of files) {
      const content = await this.store.read(file.location);
      if (!content || sizeAndHashOf([content]).contentHash !== file.contentHash)
        throw tableDamaged(file.location);
      added.push(describeFile(this.store.uriOf(file.location), { ...file, content: [content] }));
    }
    return this.stageFiles(state, files, added, sequence);
  }

  /** Reads all manifests of the current snapshot. Gives the first file that they lack, or describe wrongly. */
  async firstUnlisted({ snapshots }: TableState, files: Delivered[]): Promise<Delivered | undefined> {
    const listed = new Map<string, DataFile>();
    for (const manifest of await this.listOf(snapshots.at(-1)))
      for (const { data_file } of await this.entriesOf(manifest))
        listed.set(nameOf(data_file.file_path), data_file);
    return files.find(({ location, rows, byteCount }) => {
      const entry = listed.get(nameOf(location));
      return entry?.record_count !== rows || entry.file_size_in_bytes !== byteCount;
    });
  }

  /** For a staged snapshot that is known to have lost its version to another. */
  async discard({ snapshots }: TableState): Promise<void> {
    await this.removeAll(Object.values(this.locationsOf(snapshots.at(-1)!['snapshot-id'])));
  }

  /** Removes what only a snapshot that was kept `before` a commit, and is not `after` it, refers to. */
  async expire(before: TableState, after: TableState): Promise<void> {
    const [expired, oldest] = [before.snapshots[0], after.snapshots[0]];
    if (!expired || expired === oldest) return;
    const [was, is] = await Promise.all([this.listOf(expired), this.listOf(oldest)]);
    const needed = new Set(is.map(({ manifest_path }) => manifest_path));
    const unneeded = was.map(({ manifest_path }) => manifest_path).filter((uri) => !needed.has(uri));
    await this.removeAll([...unneeded, expired['manifest-list']].map((uri) => this.locate(uri)));
  }

  knows(location: string): boolean {
    return this.dataFiles.has(nameOf(location));
  }

  /** Whether a data file is in the table, however long ago it came. */
  async holds({ snapshots }: TableState, location: string): Promise<boolean> {
    for (const manifest of await this.listOf(snapshots.at(-1))) {
      if (this.knows(location)) break;
      if (this.manifestsRead.has(manifest.manifest_path)) continue;
      for (const { data_file } of await this.entriesOf(manifest))
        this.dataFiles.add(nameOf(data_file.file_path));
      this.manifestsRead.add(manifest.manifest_path);
    }
    return this.knows(location);
  }

  private async stageFiles(
    state: TableState,
    files: Delivered[],
    added: DataFile[],
    sequence: number,
  ): Promise<TableState> {
    const id = randomInt(1, MAX_SNAPSHOT_ID);
    const at = this.locationsOf(id);
    const staged = withFiles(state, files, id, this.store.uriOf(at.list), sequence);
    const listed = await this.listOf(state.snapshots.at(-1));
    const due = dueForMerging(listed);
    const merged = (await Promise.all(due.map((manifest) => this.entriesOf(manifest)))).flat();
    const { manifest, list } = await encodeManifests(
      staged.snapshots.at(-1)!,
      { uri: this.store.uriOf(at.manifest), added, merged },
      listed.slice(due.length),
    );
    await Promise.all([this.write(at.manifest, manifest), this.write(at.list, list)]);
    return staged;
  }

  private async listOf(snapshot: Snapshot | undefined): Promise<ManifestListEntry[]> {
    if (!snapshot) return [];
    return this.read(snapshot['manifest-list'], Number(snapshot.summary['total-data-files']), filesIn);
  }

  private entriesOf(manifest: ManifestListEntry): Promise<ManifestEntry[]> {
    return this.read<ManifestEntry>(manifest.manifest_path, filesIn(manifest), () => 1);
  }

  /** Counts the data files, because building on a file that was cut short would drop some from the table. */
  private async read<Item>(uri: string, dataFiles: number, count: (item: Item) => number): Promise<Item[]> {
    const file = await this.store.read(this.locate(uri));
    const items = file ? await decodeAvro<Item>(file).catch(() => []) : [];
    if (items.reduce((sum, item) => sum + count(item), 0) !== dataFiles) throw tableDamaged(this.locate(uri));
    return items;
  }

  private async write(location: string, file: Buffer): Promise<void> {
    if (await this.store.create(location, [file], NO_ROWS)) return;
    if (!(await this.store.read(location))?.equals(file)) throw tableBusy();
  }

  private async removeAll(locations: string[]): Promise<void> {
    await Promise.all(locations.map((location) => this.store.remove(location)));
  }

  private locationsOf(snapshotId: number): { manifest: string; list: string } {
    return {
      manifest: this.locate(`manifest-${snapshotId}.avro`),
      list: this.locate(`snap-${snapshotId}.avro`),
    };
  }

  private locate(uri: string): string {
    return `${this.folder}/metadata/${nameOf(uri)}`;
  }
}
