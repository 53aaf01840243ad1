import { setTimeout as sleep } from 'node:timers/promises';
import { KeyedSemaphore } from '@weir/shared/platform/tasks';
import { Problem } from '@weir/shared/contracts/problems';
import {
  type Archive,
  type Delivered,
  type Digest,
  type FileList,
  NO_ROWS,
  type ObjectStore,
  type Payload,
  type Permit,
} from '../../destination';
import { generationOf, inGeneration, laneOf } from './data-names';
import { KEPT, lastSequence, nextVersion, recentFiles, type TableState } from './metadata';
import { SnapshotFiles } from './snapshot-files';
import { MAX_RACES, tableBusy, Versions } from './versions';

const BACKOFF_STEP_MS = 5;

/** By table. It only spares one process's partitions from racing: exclusive creation keeps commits apart. */
const locks = new KeyedSemaphore();

interface Change {
  /** Given the latest state under the next version's number. Undefined gives up. */
  make(state: TableState): Promise<TableState | undefined>;
  discard?(state: TableState): Promise<void>;
}

const generationFor = ({ generations }: TableState, location: string): number =>
  generations[laneOf(location)] ?? 0;

/** Its generation is the lane's, and its range was not committed lately under any name. */
function mayCommit(state: TableState, location: string): boolean {
  const range = inGeneration(location, 0);
  const isThere = [...recentFiles(state).keys()].some((file) => inGeneration(file, 0) === range);
  return !isThere && generationOf(location) === generationFor(state, location);
}

/**
 * An append-only Iceberg table. A delivery is a data file and then a commit, and counts only with both.
 *
 * A data file with no commit is removed after a commit that ends its lane's generation. That takes the version
 * which a commit still on its way would need, and gives the next attempt another name.
 */
export class IcebergTable implements Archive, FileList {
  private located: TableState | undefined;
  private readonly versions: Versions;
  private readonly files: SnapshotFiles;

  constructor(
    private readonly store: ObjectStore,
    private readonly folder: string,
  ) {
    this.versions = new Versions(store, folder);
    this.files = new SnapshotFiles(store, folder);
  }

  async locate(range: string): Promise<string> {
    this.located = await this.versions.latest();
    return inGeneration(range, generationFor(this.located, range));
  }

  async deliver(payload: Payload, permit: Permit): Promise<boolean> {
    const { location, exportId, content } = payload;
    const start = await this.versions.latest(this.located);
    // A repeat commits nothing, but puts back a file that someone has deleted.
    if (!mayCommit(start, location) && recentFiles(start).get(location) !== exportId) return false;
    if (!(await this.store.create(location, content, permit, payload))) return false;

    const committed = await this.commit(start, permit, {
      make: async (state) => {
        if (!mayCommit(state, location)) return undefined;
        const hasMissedSome = lastSequence(state) - lastSequence(start) > KEPT;
        if (hasMissedSome && (await this.files.holds(state, location))) return undefined;
        return this.files.stage(state, payload);
      },
      discard: (state) => this.files.discard(state),
    });
    return committed !== undefined;
  }

  async recover(location: string): Promise<void> {
    await this.store.recover(location);
    // With no data file, no commit of it can be on its way.
    if (!(await this.store.digest(location))) return;
    const start = await this.versions.latest();
    await this.removeUnlessCommitted(start, location);
    await this.inTurn(async () => {
      const state = await this.versions.latest(start);
      await this.versions.recover(state);
      await this.versions.announce(state);
    });
  }

  async digest(location: string): Promise<Digest | undefined> {
    const isCommitted =
      this.files.knows(location) || (await this.holds(await this.versions.latest(), location));
    return isCommitted ? this.store.digest(location) : undefined;
  }

  async check(files: Delivered[]): Promise<void> {
    const latest = await this.versions.latest();
    const announced = files.length > 0 ? await this.versions.announced() : latest;
    for (const state of announced.version === latest.version ? [latest] : [latest, announced]) {
      const unlisted = await this.files.firstUnlisted(state, files);
      if (!unlisted) continue;
      const message = `The Iceberg table's metadata does not list ${unlisted.location} as its receipt does.`;
      throw new Problem(409, 'table-damaged', message);
    }
  }

  /** Builds on nothing that may be damaged, so the table's earlier snapshots end here. */
  rebuild(files: Delivered[], lanes: string[], permit: Permit): Promise<void> {
    return this.inTurn(async () => {
      const { last, state } = await this.versions.salvage();
      // Each version that cannot be read may have added a snapshot, or ended a generation.
      const unread = last - state.version;
      const generations = Object.fromEntries(
        lanes.map((lane) => [lane, (state.generations[lane] ?? 0) + unread]),
      );
      const empty = nextVersion({ ...state, version: last, snapshots: [], generations }, Date.now());
      // The leap makes a slow writer look for its file in the manifests, as the snapshots no longer name it.
      const sequence = lastSequence(state) + unread + KEPT + 1;
      const next = files.length > 0 ? await this.files.stageAll(empty, files, sequence) : empty;
      if (!(await this.versions.commit(next, permit))) throw tableBusy();
      await this.versions.announce(next);
      await this.versions.retire(next);
    });
  }

  /** Committing the file instead could publish rows that a rule has covered since. */
  private async removeUnlessCommitted(start: TableState, location: string): Promise<void> {
    const generation = generationOf(location);
    await this.commit(start, NO_ROWS, {
      make: async (state) =>
        generationFor(state, location) > generation || (await this.holds(state, location))
          ? undefined
          : { ...state, generations: { ...state.generations, [laneOf(location)]: generation + 1 } },
    });
    // Either it is committed by now, or it never can be.
    if (!(await this.holds(await this.versions.latest(start), location))) await this.store.remove(location);
  }

  private async holds(state: TableState, location: string): Promise<boolean> {
    return recentFiles(state).has(location) || this.files.holds(state, location);
  }

  private commit(known: TableState, permit: Permit, change: Change): Promise<TableState | undefined> {
    return this.inTurn(async () => {
      for (let races = 1; races <= MAX_RACES; races++) {
        permit.check();
        known = await this.versions.latest(known);
        const next = await change.make(nextVersion(known, Date.now()));
        if (!next) return undefined;
        if (await this.versions.commit(next, permit)) {
          await this.versions.announce(next);
          // The commit stands. What these fail to clear away holds no row, and only takes up space.
          await Promise.allSettled([this.versions.retire(next), this.files.expire(known, next)]);
          return next;
        }
        await change.discard?.(next);
        await sleep(Math.random() * races * BACKOFF_STEP_MS);
      }
      throw tableBusy();
    });
  }

  private inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    return locks.run(this.store.uriOf(this.folder), work);
  }
}
