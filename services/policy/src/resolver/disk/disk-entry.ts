import { type Dirent, readlinkSync, type Stats } from 'node:fs';
import { isAbsolute, join, sep } from 'node:path';
import { folded, UNC_ROOT } from '@weir/shared/contracts/paths';
import { type Cause, isStricter, knownClass } from '@weir/shared/contracts/privacy';
import { type Reason, withNote } from '../causes';
import { entriesIn, statsAt, errorCode } from './files';
import { mainCheckoutOf } from './git-worktree';
import { MARKER_NAME, type MarkerText, readMarker } from './marker-file';
import type { PathTree } from '../paths/path-tree';
import type { DirectoryId, Sighting, Sightings } from './sightings';

export interface Marker {
  reason: Reason;
  depth: number;
  above: Marker | undefined;
}

/** A directory that may hold a marker which we cannot see. */
export interface Doubt {
  cause: Cause;
  depth: number;
}

/** Links under these paths depend on the process that reads them, which is Weir and not the agent. */
const PER_PROCESS = /^\/(?:proc|dev\/(?:fd|stdin|stdout|stderr))$/;

/** One entry of the file system, looked at once: what it is now, and what it was last seen as. */
export class DiskEntry {
  readonly depth: number;
  /** `gone` also covers an entry that cannot be examined. */
  kind: 'directory' | 'link' | 'file' | 'gone' = 'gone';
  /** The nearest marker at or above. */
  marker: Marker | undefined;
  /** Set if an unreadable directory may hide a nearer marker. */
  doubt: Doubt | undefined;
  /** The places at or above that are, or were, the top of a linked worktree. */
  worktrees: readonly DiskEntry[];
  /** Still a worktree, or one when it was last seen. */
  isWorktree = false;
  sighting: Sighting | undefined;

  private keepsBirthTimes: boolean;
  private children?: Map<string, DiskEntry>;
  private listing?: { entries: Dirent[] | undefined };
  private namesByFold?: Map<string, string[]>;

  constructor(
    readonly path: string,
    private readonly sightings: Sightings,
    private readonly remembered: PathTree<never> | undefined,
    private readonly parent?: DiskEntry,
  ) {
    this.depth = parent ? parent.depth + 1 : 0;
    this.marker = parent?.marker;
    this.doubt = parent?.doubt;
    this.worktrees = parent?.worktrees ?? [];
    this.keepsBirthTimes = parent?.keepsBirthTimes ?? false;

    const hadMarker = remembered && sightings.get(path)?.marker;
    if (path.startsWith(UNC_ROOT) && this.depth < 2) this.kind = 'directory';
    else if (!parent || parent.kind === 'directory') this.look();
    if (this.kind !== 'directory') this.recallMarker();
    if (remembered && this.kind !== 'directory' && !this.doubt) sightings.record(path, 'workedIn', undefined);
    if (remembered || this.kind !== 'gone') this.sighting = sightings.get(path);
    if (this.sighting?.checkouts) {
      this.worktrees = [...this.worktrees, this];
      this.isWorktree ||= this.kind === 'gone';
    }
    // The marker was removed. Update the directories below, or they would recall it if they vanish later.
    if (hadMarker && !this.sighting?.marker) this.lookAtRemembered();
  }

  /** Undefined if this is not a directory, and no sighting lies at or below that name. */
  child(name: string): DiskEntry | undefined {
    let child = this.children?.get(name);
    if (child) return child;
    const remembered = this.remembered?.children.get(name);
    if (this.kind !== 'directory' && !remembered) return undefined;
    const path = this.parent ? this.path + sep + name : this.path + name;
    child = new DiskEntry(path, this.sightings, remembered, this);
    (this.children ??= new Map()).set(name, child);
    return child;
  }

  /** Entries, present or remembered, whose names differ from this one only in case or Unicode form. */
  twinsOf(name: string): string[] {
    if (!this.namesByFold) {
      this.namesByFold = new Map();
      const present = this.entries()?.map((entry) => entry.name) ?? [];
      for (const one of new Set([...present, ...(this.remembered?.children.keys() ?? [])])) {
        const key = folded(one);
        this.namesByFold.set(key, [...(this.namesByFold.get(key) ?? []), one]);
      }
    }
    return this.namesByFold.get(folded(name))?.filter((twin) => twin !== name) ?? [];
  }

  /** The names of all remembered entries, and of present ones that are not regular files. Undefined if unlistable. */
  namesOfNote(): string[] | undefined {
    const names = this.entries()
      ?.filter((entry) => !entry.isFile())
      .map(({ name }) => name);
    return names?.concat([...(this.remembered?.children.keys() ?? [])]);
  }

  rememberAsCwd(): void {
    if (this.kind === 'directory') this.sightings.record(this.path, 'workedIn', true);
    this.rememberMarkerAbove();
  }

  private entries(): Dirent[] | undefined {
    return (this.listing ??= { entries: this.kind === 'directory' ? entriesIn(this.path) : [] }).entries;
  }

  /** Lets this directory, and those between it and its marker, keep that marker if they vanish. */
  private rememberMarkerAbove(): void {
    if (!this.marker || this.marker.depth === this.depth) return;
    if (this.kind === 'directory') this.recordInherited();
    this.parent?.rememberMarkerAbove();
  }

  private look(): void {
    if (PER_PROCESS.test(this.path)) return;
    try {
      const stats = statsAt(this.path);
      if (stats?.isDirectory()) this.lookInside(stats);
      else if (stats?.isSymbolicLink()) this.readLink();
      else if (stats) this.kind = 'file';
    } catch (error) {
      // If the parent is unreadable too, report the parent.
      if (this.kind === 'gone' && this.doubt) return;
      const note = `Looking for a marker in ${this.path} failed (${errorCode(error)}). Make it readable, or settle it with "weir policy set" on that directory.`;
      this.doubt = { depth: this.depth, cause: { by: 'unreadable', at: this.path, class: null, note } };
    }
  }

  private readLink(): void {
    const target = readlinkSync(this.path);
    // Not `join`, which would resolve `..` without regard to links.
    const absolute = isAbsolute(target) ? target : join(this.path, '..', sep) + target;
    this.sightings.recordLatest(this.path, 'targets', absolute);
    this.kind = 'link';
  }

  private lookInside(stats: Stats): void {
    this.kind = 'directory';
    // Where the system has no birth times, Node gives the time of the last change in their place.
    this.keepsBirthTimes ||= stats.birthtimeMs !== stats.ctimeMs;
    const bornMs = this.keepsBirthTimes ? stats.birthtimeMs : undefined;
    try {
      this.lookForMarker({ device: stats.dev, inode: stats.ino, bornMs });
    } finally {
      const checkout = mainCheckoutOf(this.path);
      if (checkout) this.sightings.recordLatest(this.path, 'checkouts', checkout);
      this.isWorktree = checkout !== undefined;
    }
  }

  private lookForMarker(directory: DirectoryId): void {
    const seen = this.sightings.get(this.path);
    let text: MarkerText | undefined;
    try {
      text = readMarker(this.path);
    } catch (error) {
      this.recallMarker();
      throw error;
    }
    if (text) {
      this.sightings.record(this.path, 'marker', { ...text, directory });
      this.takeMarker(text, this.markerFile());
      this.doubt = undefined;
    } else if (seen?.marker && isSameDirectory(seen.marker.directory, directory)) {
      this.sightings.record(this.path, 'marker', undefined);
    } else if (seen?.marker) {
      const note = `The directory that held this marker was replaced or unmounted. To lift it, create the marker again, run \`weir policy explain\` there, then delete it.`;
      this.tightenMarker(seen.marker, this.markerFile(), note);
    }
    if (seen?.inherited && !this.doubt) this.recordInherited();
  }

  private lookAtRemembered(): void {
    for (const name of this.remembered?.children.keys() ?? []) this.child(name)?.lookAtRemembered();
  }

  private recordInherited(): void {
    const above = this.marker?.depth === this.depth ? undefined : this.marker?.reason;
    const inherited = above?.at === undefined ? undefined : { class: above.class, file: above.at };
    this.sightings.record(this.path, 'inherited', inherited);
  }

  private recallMarker(): void {
    const { marker, inherited } = (this.remembered && this.sightings.get(this.path)) ?? {};
    if (!marker && !inherited) return;
    const note = `As ${this.path} was last seen.`;
    if (marker) this.takeMarker(marker, this.markerFile(), note);
    else if (inherited && inherited.file !== this.marker?.reason.at) {
      this.tightenMarker(inherited, inherited.file, note);
    }
  }

  private tightenMarker(text: MarkerText, file: string, note: string): void {
    const above = this.marker?.reason.class ?? 'full';
    if (isStricter(knownClass(text.class), above)) this.takeMarker(text, file, note);
  }

  private takeMarker(text: MarkerText, file: string, note?: string): void {
    const reason = withNote<Reason>({ by: 'marker', at: file, class: knownClass(text.class) }, text.note);
    this.marker = { reason: withNote(reason, note), depth: this.depth, above: this.marker };
  }

  private markerFile(): string {
    return join(this.path, MARKER_NAME);
  }
}

function isSameDirectory(one: DirectoryId, other: DirectoryId): boolean {
  const bornApart = one.bornMs !== undefined && other.bornMs !== undefined && one.bornMs !== other.bornMs;
  return one.device === other.device && one.inode === other.inode && !bornApart;
}
