import { parquetReadObjects } from 'hyparquet';
import { decodeAvro } from '../../../services/exporter/src/sinks/formats/iceberg/avro';
import type { Row } from '../../checker';
import { known, type Receivers } from './receivers';
import type { World } from './world';

interface Metadata {
  'current-snapshot-id'?: number;
  snapshots?: { 'snapshot-id': number; 'manifest-list': string }[];
}

const keyOf = (uri: string): string => uri.split('/').slice(3).join('/');

/** Reads each version of the Iceberg table as a query would have. A data file is delivered by the first that lists it. */
export async function readTable(world: World, { tableVersions, objects: atEnd }: Receivers): Promise<void> {
  const decoded = new Map<string, Promise<unknown[]>>();
  const delivered = new Map<string, Buffer | undefined>();
  let highest = 0;
  for (const { key, objects, begun, ended } of tableVersions) {
    // A request that comes late can bring back a version that was retired, and no reader looks there.
    const version = Number(/v(\d+)\.metadata/.exec(key)![1]);
    if (version <= highest) continue;
    highest = version;

    const read = <Item>(uri: string): Promise<Item[]> => {
      const content = objects.get(keyOf(uri));
      if (!content) world.complain('table-broken', `${key} needs ${uri}, which is missing.`);
      if (!decoded.has(uri)) decoded.set(uri, content ? decodeAvro(content) : Promise.resolve([]));
      return decoded.get(uri) as Promise<Item[]>;
    };
    const metadata: Metadata = JSON.parse(String(objects.get(key)));
    const snapshot = metadata.snapshots?.find(
      (one) => one['snapshot-id'] === metadata['current-snapshot-id'],
    );
    const files: string[] = [];
    for (const listed of snapshot ? await read<{ manifest_path: string }>(snapshot['manifest-list']) : [])
      for (const entry of await read<{ data_file: { file_path: string } }>(listed.manifest_path))
        files.push(keyOf(entry.data_file.file_path));

    for (const file of delivered.keys())
      if (!files.includes(file)) world.complain('table-broken', `${key} has dropped ${file}.`);
    for (const [at, id] of files.entries()) {
      if (delivered.has(id) && files.indexOf(id) === at) continue;
      delivered.set(id, objects.get(id));
      const rows = await rowsIn(objects.get(id));
      world.events.push({ type: 'delivery', sink: 'table', id, rows, begun, ended });
      world.note(`table had RECEIVED ${rows.map((row) => row.id).join()} in ${id}, at ${ended}`);
    }
  }
  for (const [file, content] of delivered)
    if (!content || !atEnd.get(file)?.equals(content))
      world.complain('table-broken', `${file} is in the table, and is missing or has changed.`);
}

async function rowsIn(content: Buffer | undefined): Promise<Row[]> {
  const records = content ? await parquetReadObjects({ file: Uint8Array.from(content).buffer }) : [];
  return records.map((record) =>
    known({
      ...record,
      data: typeof record.data === 'string' ? JSON.parse(record.data) : record.data,
    } as Row),
  );
}
