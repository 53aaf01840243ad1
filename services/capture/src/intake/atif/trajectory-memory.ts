import { Injectable } from '@nestjs/common';
import { Database } from '@weir/shared/platform/database';
import { readSessionParts, runPartOf } from '@weir/shared/store/sessions';
import { DataKey, lookupKey } from '@weir/shared/platform/sealing';
import { type FilePlace, FilePlaces } from '../sources/file-places';
import type { FoundFile } from '../sources/found';
import type { Links } from './lone-files';

export interface RememberedFile {
  stamp: string;
  links: Links;
}

export interface RememberedSource {
  stamp: string;
  files: number;
}

/** Where the content with some digest was recorded. */
export interface Recorded {
  run: string;
  episode: string;
  /** The `file` of the episode, if it came from a lone one. */
  file?: string[];
}

/** Keys are hashed, so only its form tells this kind of memory from the others. */
const START_OF_RECORDED = '{"run":';

interface Memories {
  file: RememberedFile;
  source: RememberedSource;
  digest: Recorded;
  mark: Pick<Recorded, 'run'>;
  /** The run of a job that states no id. */
  job: string;
}

/** What imports have learnt, kept among the files' places. It holds only hashes, ids and counts, so it outlives erasure. */
@Injectable()
export class TrajectoryMemory {
  constructor(
    private readonly places: FilePlaces,
    private readonly database: Database,
    private readonly dataKey: DataKey,
  ) {}

  /** Those of the runs that have been erased. */
  async erasedAmong(workspaceId: string, runs: string[]): Promise<Set<string>> {
    if (runs.length === 0) return new Set();
    const facts = await this.database.transaction(workspaceId, (tx) =>
      readSessionParts(tx, this.dataKey, [...new Set(runs)].map(lookupKey)),
    );
    return new Set(runs.filter((run) => facts.get(runPartOf(lookupKey(run), facts))?.erased === 'wholly'));
  }

  async recall<Kind extends keyof Memories>(
    workspaceId: string,
    kind: Kind,
    names: string[],
  ): Promise<Map<string, Memories[Kind]>> {
    const stamps = await this.places.stamps(
      workspaceId,
      names.map((name) => keyOf(kind, name)),
    );
    return new Map(stamps.map(({ at, stamp }) => [names[at]!, JSON.parse(stamp) as Memories[Kind]]));
  }

  /** Tells the workspace that takes this one's place which content was recorded, and in which run. */
  handOver(workspaceId: string, successorId: string): Promise<void> {
    return this.places.copyStamps(workspaceId, successorId, START_OF_RECORDED);
  }

  /** Those of the files that have not changed since they were looked at, with their links. */
  async links(workspaceId: string, files: FoundFile[]): Promise<Map<string, Links>> {
    const known = await this.recall(
      workspaceId,
      'file',
      files.map(({ path }) => path),
    );
    const unchanged = files.filter(({ path, stamp }) => known.get(path)?.stamp === stamp);
    return new Map(unchanged.map(({ path }) => [path, known.get(path)!.links]));
  }
}

/** With no `memory`, what was remembered under that name is forgotten. */
export function placeOf<Kind extends keyof Memories>(
  kind: Kind,
  name: string,
  memory?: Memories[Kind],
): FilePlace {
  return { path: name, key: keyOf(kind, name), stamp: memory && JSON.stringify(memory) };
}

function keyOf(kind: keyof Memories, name: string): string {
  return `atif ${kind} ${name}`;
}
