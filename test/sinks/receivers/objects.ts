import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { Bucket, S3_REGION } from '../../../tools/s3';
import { holdDeliveries } from '../../faults/traps';
import { filesUnder, type Tenant } from '../../support';
import { FaultProxy } from './proxy';
import { type Receiver, rowsIn, type Subject } from './receiver';
import { icebergRows, parquetRows } from './tables';

export const FORMATS = ['jsonl', 'jsonl.gz', 'parquet', 'iceberg'] as const;
type Format = (typeof FORMATS)[number];

/** A directory or a bucket. Locations are relative to the sink's target. */
interface Store extends Pick<
  Receiver,
  'options' | 'damage' | 'refuse' | 'withholdAcknowledgement' | 'close'
> {
  uri: string;
  icebergProperties: object;
  list(): Promise<string[]>;
  get(location: string): Promise<Buffer>;
}

function directory(tenant: Tenant, sink: string): Store {
  const target = tenant.target(sink);
  return {
    options: { target },
    uri: target,
    icebergProperties: {},
    list: async () => filesUnder(target).map((file) => relative(target, file)),
    get: async (location) => readFileSync(join(target, location)),
    damage: async (location, content) =>
      content === undefined ? rmSync(join(target, location)) : writeFileSync(join(target, location), content),
    async refuse() {
      mkdirSync(target, { recursive: true });
      writeFileSync(join(target, 'rows'), '');
      return () => rmSync(join(target, 'rows'));
    },
    withholdAcknowledgement: () => holdDeliveries(target, 'published'),
    close: () => undefined,
  };
}

/** A new bucket on the real server, which Weir reaches through a proxy. */
export async function bucketBehindProxy(tenant: Tenant, name: string, prefix = 'weir') {
  const bucket = await Bucket.create();
  const proxy = await FaultProxy.start(bucket.access.url);
  const credential = { name, kind: 's3', origin: proxy.url, secret: bucket.access.key };
  await tenant.api.call('POST', '/v1/credentials', credential);
  const uri = `s3://${bucket.name}/${prefix}`;
  const [keyId, secret] = bucket.access.key.split(':');
  return {
    bucket,
    proxy,
    options: { target: uri, credential: name },
    uri,
    icebergProperties: {
      's3.endpoint': bucket.access.url,
      's3.region': S3_REGION,
      's3.access-key-id': keyId,
      's3.secret-access-key': secret,
    },
    list: async () => (await bucket.list()).map((key) => key.replace(`${prefix}/`, '')),
    get: (location: string) => bucket.get(`${prefix}/${location}`),
    damage: (location: string, content?: string) =>
      content === undefined
        ? bucket.remove(`${prefix}/${location}`)
        : bucket.put(`${prefix}/${location}`, content),
    refuse: async () => proxy.refuse(({ method }) => method === 'PUT'),
    // The write that makes rows visible, which for a table is its metadata.
    withholdAcknowledgement: () =>
      proxy.holdReplies(({ method, path }) => method === 'PUT' && !/\/data\/|\.avro$/.test(path)),
    close: () => proxy.close(),
  };
}

export function objectReceiver(store: Store, format: Format): Receiver {
  const extension = format === 'iceberg' ? '.parquet' : `.${format}`;
  const read = (locations: string[]) =>
    Promise.all(locations.map(async (key) => ({ key, bytes: await store.get(key) })));
  const arrivals = async () => read((await store.list()).filter((key) => key.endsWith(extension)));
  const rowsOf = async ({ key, bytes }) =>
    key.endsWith('.parquet') ? parquetRows(bytes) : rowsIn(key.endsWith('.gz') ? gunzipSync(bytes) : bytes);
  return {
    ...store,
    options: { ...store.options, format },
    arrivals,
    async rows() {
      if (format !== 'iceberg') return (await Promise.all((await arrivals()).map(rowsOf))).flat();
      const [table] = (await store.list()).flatMap((key) => /^(.*)\/metadata\//.exec(key)?.[1] ?? []);
      return table ? icebergRows(`${store.uri}/${table}`, store.icebergProperties) : [];
    },
    async everything() {
      const objects = await read(await store.list());
      const rows = await Promise.all(objects.filter(({ key }) => key.endsWith(extension)).map(rowsOf));
      return JSON.stringify(rows) + objects.map(({ key, bytes }) => key + bytes).join();
    },
  };
}

export const dir = (format: Format): Subject => ({
  name: `dir ${format}`,
  isExactlyOnce: true,
  receiver: async (tenant, sink) => objectReceiver(directory(tenant, sink), format),
});

export const s3 = (format: Format): Subject => ({
  name: `s3 ${format}`,
  isExactlyOnce: true,
  receiver: async (tenant, sink) => objectReceiver(await bucketBehindProxy(tenant, sink), format),
});
