import { realpathSync } from 'node:fs';
import { Injectable } from '@nestjs/common';
import { Database, NO_WORKSPACE } from '@weir/shared/platform/database';
import { codeOf } from '@weir/shared/contracts/problems';
import { DataKey } from '@weir/shared/platform/sealing';
import { Settings } from '@weir/shared/platform/settings';
import type { Workspace } from '@weir/shared/contracts/workspace';
import type { Destination, Permit } from '../sinks/destination';
import { Destinations } from '../sinks/destinations';
import { rowsIn } from '../sinks/formats/formats';
import type { Sink } from '../sinks/sink';
import { SinkStore } from '../sinks/sink-store';
import { madeBy, type SinkCreator, newSinkId, saltedHash } from './sink-id';

/** Beside `rows/`. An empty object names a sink whose id does not tell its writer, and a hash of that writer. */
const WRITERS = '.weir-writers';
const FOLDER = /^(.+)-([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})$/;
export const ROWS_OBJECT = /^p(\d+)-(r[0-9a-f]+-)?(backfill-)?\d{12}(\.\d+)?\.(jsonl|jsonl\.gz|parquet)$/;
const SAMPLED_OBJECTS = 3;

type Objects = NonNullable<Destination['objects']>;

/** A folder that this writer delivered to from a database that it has lost. */
export interface FormerFolder {
  id: string;
  name: string;
  /** Undefined if it has no rows. */
  format?: Sink['format'];
}

/** Tells a target that this machine and home path, or this cluster, has used from one that it only shares. */
@Injectable()
export class FormerFolders {
  private readonly signed = new Set<string>();

  constructor(
    private readonly database: Database,
    private readonly dataKey: DataKey,
    private readonly settings: Settings,
    private readonly destinations: Destinations,
    private readonly sinks: SinkStore,
  ) {}

  async newSinkId(workspace: Workspace): Promise<string> {
    return newSinkId(await this.makerIn(workspace));
  }

  /** Those in the target of a sink that is being added, the likeliest to have been its own first. */
  async in(workspace: Workspace, sink: Sink): Promise<FormerFolder[]> {
    const { objects } = this.destinations.open(workspace, sink);
    if (!objects) return [];
    const { live, removed } = await this.sinks.load(workspace);
    const known = new Set([...live, ...removed].map(({ id }) => id));
    const folders = [...new Set([...(await listed(objects, 'rows')), ...(await listed(objects, 'runs'))])]
      .map((folder) => FOLDER.exec(folder) ?? [])
      .flatMap(([, name, id]) => (id && !known.has(id) ? { id, name: name! } : []));
    if (folders.length === 0) return [];

    const [creator, signatures] = [await this.makerIn(workspace), await listed(objects, WRITERS)];
    const former: FormerFolder[] = [];
    for (const { id, name } of folders) {
      const made = madeBy(id, creator);
      const signed = signatures.filter((signature) => signature.startsWith(id));
      if (made?.isSameStore || signed.some((one) => one.endsWith(saltedHash(id, creator.store)))) continue;
      const isOwn = made?.isSameWriter || signed.some((one) => one.includes(saltedHash(id, creator.writer)));
      if (!isOwn && (made || signed.length > 0)) continue;
      const { format, locations } = await contentsOf(objects, `rows/${name}-${id}`);
      if (isOwn || (format && (await this.seemsOwn(objects, format, locations))))
        former.push({ id, name, format });
    }
    const rank = ({ name, format }: FormerFolder): number =>
      2 * Number(format === sink.format) + Number(name === sink.name);
    return former.sort((one, other) => rank(other) - rank(one));
  }

  /** Before a delivery by a sink that an earlier version added, or that has moved with its home. */
  async sign(workspace: Workspace, sink: Sink, { objects }: Destination, permit: Permit): Promise<void> {
    const writer = this.writerIn(workspace);
    if (!objects || this.signed.has(sink.id) || madeBy(sink.id, { writer, store: '' })?.isSameWriter) return;
    const { store } = await this.makerIn(workspace);
    const location = `${WRITERS}/${sink.id}.${saltedHash(sink.id, writer)}.${saltedHash(sink.id, store)}`;
    try {
      if (!(await objects.read(location))) await objects.create(location, [], permit);
    } catch (error) {
      if (codeOf(error) !== 'destination-denied') throw error;
    }
    this.signed.add(sink.id);
  }

  /** An earlier version's folder does not tell the home's path, but its rows tell their machine, or else their actor. */
  private async seemsOwn(objects: Objects, format: Sink['format'], locations: string[]): Promise<boolean> {
    const { machine, operatorName } = this.settings;
    if (!machine) return false;
    let hasOwnActor = false;
    for (const location of new Set([...locations.slice(-SAMPLED_OBJECTS).reverse(), locations[0]!])) {
      const rows = (await rowsIn(format, await objects.read(location))) ?? [];
      const machines = rows.flatMap((row) => row.machine ?? []);
      if (machines.length > 0) return machines.some((name) => hostOf(name) === hostOf(machine.name));
      hasOwnActor ||= rows.some(({ actor }) => actor === operatorName);
    }
    return hasOwnActor;
  }

  private async makerIn(workspace: Workspace): Promise<SinkCreator> {
    const sql = 'SELECT id FROM tenancy.workspaces ORDER BY created_at, id LIMIT 1';
    const [first] = await this.database.query<{ id: string }>(NO_WORKSPACE, sql);
    return { writer: this.writerIn(workspace), store: first!.id };
  }

  private writerIn({ name }: Workspace): string {
    const { machine } = this.settings;
    const place = machine ? [hostOf(machine.name), realpathSync(machine.weirHome)] : [this.dataKey.ids[0]];
    return JSON.stringify([...place, name]);
  }
}

/** A laptop's domain changes with its network. */
function hostOf(name: string): string {
  return name.replace(/\.[a-z].*/i, '').toLowerCase();
}

/** A bucket that may not be listed tells nothing. */
function listed(objects: Objects, folder: string): Promise<string[]> {
  return objects.list(folder).catch((error: unknown) => {
    if (codeOf(error) !== 'destination-denied') throw error;
    return [];
  });
}

async function contentsOf(
  objects: Objects,
  folder: string,
): Promise<Pick<FormerFolder, 'format'> & { locations: string[] }> {
  const top = await objects.list(folder);
  const isTable = top.includes('data');
  const names = (isTable ? await objects.list(`${folder}/data`) : top).filter((name) =>
    ROWS_OBJECT.test(name),
  );
  const extension = ROWS_OBJECT.exec(names[0] ?? '')?.at(-1) as Sink['format'] | undefined;
  return {
    format: extension && (isTable ? 'iceberg' : extension),
    locations: names.sort().map((name) => `${folder}/${isTable ? 'data/' : ''}${name}`),
  };
}
