import { folded, foldedKeys, parsePath } from '@weir/shared/contracts/paths';
import type { Subject } from '@weir/shared/contracts/privacy';
import { shortestName } from './paths/aliases';
import { isGlob } from './paths/globs';
import type { KnownPlaces } from './places/known-places';
import type { PathTree } from './paths/path-tree';
import type { Speller, Spelling } from './disk/spellings';
import { DEEPEST_NAMES } from './places/system-paths';

/** Tests whether another subject must have the same verdict as a given one. */
export type IsAlike = (subject: Subject) => boolean;

const TOUCHED = 'touched:';
/** With fewer siblings, it is cheaper to look at each than to list their directory. */
const SIBLINGS_WORTH_A_LISTING = 6;
/** A last name that every file system takes as it is written. */
const PLAIN_NAME = /\w(?:[\w.+-]*\w)?$/y;

/** Finds touched paths that must share a verdict, so that only one is judged. Make one for each question. */
export class AlikePaths {
  private readonly namesOfNote = new Map<string, Set<string> | undefined>();

  /** `trees` and `places` hold every path that a plain touched path is compared with. */
  constructor(
    private readonly speller: Speller,
    private readonly trees: PathTree<unknown>[],
    private readonly places: KnownPlaces,
  ) {}

  /** `spellings` are those of `subjects[at]`. */
  likenessOf(subjects: readonly Subject[], at: number, spellings: Spelling[]): IsAlike | undefined {
    const subject = subjects[at]!;
    if (!subject.startsWith(TOUCHED) || !isPlain(subject)) return undefined;
    return this.byStem(spellings) ?? this.byFolder(subject, subjects[at + SIBLINGS_WORTH_A_LISTING - 1]);
  }

  /** All paths below a name that neither the disk nor any rule knows share a verdict. */
  private byStem([spelling, ...others]: Spelling[]): IsAlike | undefined {
    if (!spelling || others.length > 0 || spelling.path.root !== '/') return undefined;
    const { path, place } = spelling;
    const shortest = shortestName(path);
    const aliasNames = path.names.length - shortest.names.length;
    const known = Math.max(
      place?.depth ?? 0,
      this.places.depthAlong(path),
      ...this.trees.map((tree) => aliasNames + tree.depthAlong(shortest)),
    );
    const depth = Math.max(known + 1, aliasNames + DEEPEST_NAMES);
    if (depth >= path.names.length) return undefined;
    const stem = `${TOUCHED}/${path.names.slice(0, depth).join('/')}/`;
    return (other) => other.startsWith(stem) && isPlain(other);
  }

  /** A directory's regular and missing files share a verdict, unless a rule or sighting names one of them. */
  private byFolder(subject: Subject, ahead: Subject | undefined): IsAlike | undefined {
    const folder = subject.slice(0, subject.lastIndexOf('/') + 1);
    if (!ahead?.startsWith(folder)) return undefined;
    if (!this.namesOfNote.has(folder)) this.namesOfNote.set(folder, this.namesOfNoteIn(folder));
    const names = this.namesOfNote.get(folder);
    if (!names) return undefined;
    const isAlike: IsAlike = (other) => {
      PLAIN_NAME.lastIndex = folder.length;
      if (!other.startsWith(folder) || !PLAIN_NAME.test(other)) return false;
      return names.size === 0 || !names.has(folded(other.slice(folder.length)));
    };
    return isAlike(subject) ? isAlike : undefined;
  }

  /** The folded names that need their own verdict, under any spelling of the folder. Undefined if any name may. */
  private namesOfNoteIn(folder: string): Set<string> | undefined {
    const parsed = parsePath(folder.slice(TOUCHED.length));
    if (!parsed) return undefined;
    const found = new Set<string>();
    for (const { path, place } of this.speller.spell(parsed)) {
      const shortest = shortestName(path);
      if (path.root !== '/' || shortest.names.length < DEEPEST_NAMES) return undefined;
      const onDisk = place?.depth === path.names.length ? place.namesOfNote() : [];
      const known = this.places.namesIn(path);
      if (!onDisk || !known) return undefined;
      for (const name of [...onDisk, ...known]) found.add(folded(name));
      const keys = foldedKeys(shortest);
      for (const tree of this.trees)
        for (const name of tree.find(keys)?.children.keys() ?? []) found.add(name);
    }
    return found;
  }
}

function isPlain(subject: Subject): boolean {
  return !isGlob(subject) && !subject.includes('..');
}
