import { basename, dirname } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { sizeAndHashOf, type ObjectStore, type Payload } from '../../destination';
import { FORMATS } from '../formats';
import { lineOf } from '../lines.fixture';
import { decodeAvro } from './avro';
import type { ManifestEntry, ManifestListEntry } from './manifests';

export const HINT = 'table/metadata/version-hint.text';
export const PERMIT = { signal: new AbortController().signal, check() {} };

export type Objects = Map<string, Buffer>;
export interface Call {
  name: string;
  location: string;
  /** Has the call's effect, and gives its reply. */
  land(): unknown;
}

let mounts = 0;

/** The table as one process sees it. Each has a path of its own, so no two share a lock. */
export function openTable(objects: Objects, carry = (call: Call): unknown => call.land()) {
  const mount = `/mount-${mounts++}`;
  const send = (name: string, location: string, land: () => unknown) =>
    nextTurn().then(() => carry({ name, location, land })) as Promise<never>;
  const store: ObjectStore = {
    probe: async () => undefined,
    uriOf: (location) => `${mount}/${location}`,
    list: (folder) =>
      send('list', folder, () =>
        [...objects.keys()].filter((at) => dirname(at) === folder).map((at) => basename(at)),
      ),
    read: (at) => send('read', at, () => objects.get(at)),
    digest: (at) => send('digest', at, () => objects.get(at) && sizeAndHashOf([objects.get(at)!])),
    recover: (at) => send('recover', at, () => undefined),
    remove: (at) => send('remove', at, () => objects.delete(at)),
    replace: (at, content) => send('replace', at, () => objects.set(at, Buffer.concat(content as Buffer[]))),
    async create(at, content, permit) {
      permit.check();
      return send('create', at, () => !objects.has(at) && Boolean(objects.set(at, Buffer.concat(content))));
    },
  };
  const destination = FORMATS.iceberg.destination(store, 'table');
  return {
    ...destination.archive!,
    ...destination.fileList!,
    /** Under the name that its next attempt must have. */
    located: async (payload: Payload) => ({
      ...payload,
      location: await destination.archive!.locate!(payload.location),
    }),
    deliver: (payload: Payload, permit = PERMIT) => destination.deliver(payload, permit),
  };
}

export async function payloadOf(name: string, text = ''): Promise<Payload> {
  const content = await FORMATS.iceberg.encode([lineOf({ id: name }, JSON.stringify(text))]);
  const location = `table/${FORMATS.iceberg.fileName(name)}`;
  return { ...sizeAndHashOf(content), content, location, rows: 1, exportId: `${name} ${text}` };
}

export async function tableOf(deliveries: number) {
  const objects: Objects = new Map();
  const payloads: Payload[] = [];
  for (let at = 0; at < deliveries; at++) {
    payloads.push(await payloadOf(`old-${at}`));
    await openTable(objects).deliver(payloads[at]);
  }
  return { objects, payloads };
}

export function metadataOf(objects: Objects, version = String(objects.get(HINT))) {
  return JSON.parse(String(objects.get(`table/metadata/v${version}.metadata.json`) ?? '{"snapshots":[]}'));
}

/** What a reader that follows the hint finds: each data file with its hash, sorted. */
export async function filesRead(objects: Objects, snapshot = metadataOf(objects).snapshots.at(-1)) {
  const read = <Item>(uri: string) => decodeAvro<Item>(objects.get(`table/metadata/${basename(uri)}`)!);
  const files: string[] = [];
  for (const { manifest_path } of snapshot ? await read<ManifestListEntry>(snapshot['manifest-list']) : []) {
    for (const { data_file } of await read<ManifestEntry>(manifest_path)) {
      const location = `table/data/${basename(data_file.file_path)}`;
      expect(objects.get(location)?.length).toBe(data_file.file_size_in_bytes);
      files.push(`${location} ${sizeAndHashOf([objects.get(location)!]).contentHash}`);
    }
  }
  return files.sort();
}

export const filesOf = (payloads: Payload[]) =>
  payloads.map(({ location, contentHash }) => `${location} ${contentHash}`).sort();

/** Holds the first call that matches, before it has any effect. */
export function holdAt(name: string, pattern: RegExp) {
  let arrive: (() => void) | undefined;
  let release: () => void;
  const reached = new Promise<void>((resolve) => (arrive = resolve));
  const released = new Promise<void>((resolve) => (release = resolve));
  function carry(call: Call) {
    if (!arrive || call.name !== name || !pattern.test(call.location)) return call.land();
    arrive();
    arrive = undefined;
    return released.then(call.land);
  }
  return { carry, reached, release: () => release() };
}
