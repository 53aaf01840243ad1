import { dueForMerging } from './manifests';
import { KEPT } from './metadata';
import { filesOf, filesRead, HINT, holdAt, metadataOf, openTable, payloadOf, tableOf } from './table.fixture';

const COMMIT = /metadata\.json$/;
const AGE = 2 * KEPT + 55;
let aged: Awaited<ReturnType<typeof tableOf>>;
beforeAll(async () => void (aged = await tableOf(AGE)));

it('makes one snapshot for a delivery, however often it is tried', async () => {
  const { objects, payloads } = await tableOf(2);
  expect(await openTable(objects).deliver(payloads[1])).toBe(false);
  objects.delete(payloads[1].location);
  expect(await openTable(objects).deliver(await payloadOf('old-1', 'other rows'))).toBe(false);
  expect(await openTable(objects).deliver(payloads[1])).toBe(false);

  const summaries = metadataOf(objects).snapshots.map(({ summary }) => summary);
  expect(summaries.map((summary) => summary['weir.export-id'])).toEqual(
    payloads.map(({ exportId }) => exportId),
  );
  expect(await filesRead(objects)).toEqual(filesOf(payloads));
});

it('keeps every delivery of processes that race, and no file of a lost race', async () => {
  const objects = new Map();
  const payloads = await Promise.all([...'abcdefgh'].map((name) => payloadOf(name)));
  expect(await Promise.all(payloads.map((payload) => openTable(objects).deliver(payload)))).not.toContain(
    false,
  );
  expect(await filesRead(objects)).toEqual(filesOf(payloads));
  expect([...objects.keys()].filter((key) => key.endsWith('.avro'))).toHaveLength(2 * payloads.length);
});

it('knows its own objects when the store repeats each request', async () => {
  const objects = new Map();
  const payload = await payloadOf('a');
  const table = openTable(
    objects,
    ({ location, land }) => (location.includes('/metadata/') && land(), land()),
  );
  expect(await table.deliver(payload)).toBe(true);
  expect(await filesRead(objects)).toEqual(filesOf([payload]));
});

describe('a process that stalls', () => {
  it('cannot commit a file that recovery has removed', async () => {
    const { objects, payloads } = await tableOf(1);
    const [first, second] = [await payloadOf('a', 'private'), await payloadOf('a', 'allowed')];
    const hold = holdAt('create', COMMIT);
    const stalled = openTable(objects, hold.carry).deliver(first);
    await hold.reached;
    expect(await openTable(objects).digest(first.location)).toBeUndefined();
    await openTable(objects).recover(first.location);
    hold.release();

    expect(await stalled).toBe(false);
    expect(objects.has(first.location)).toBe(false);
    const located = await openTable(objects).located(second);
    expect(await openTable(objects).deliver(located)).toBe(true);
    expect(await filesRead(objects)).toEqual(filesOf([...payloads, located]));
  });

  it("does not remove its successor's file, however late its removal lands", async () => {
    const payload = await payloadOf('a');
    const objects = new Map([[payload.location, payload.content[0]]]);
    const hold = holdAt('remove', /parquet/);
    const stalled = openTable(objects, hold.carry).recover(payload.location);
    await hold.reached;
    const successor = openTable(objects);
    await successor.recover(payload.location);
    expect(await successor.deliver(payload)).toBe(false);
    const again = await successor.located(payload);
    expect(again.location).toBe('table/data/a.1.parquet');
    expect(await successor.deliver(again)).toBe(true);
    hold.release();
    await stalled;
    expect(await filesRead(objects)).toEqual(filesOf([again]));
  });

  it('cannot commit under the number of a retired version', async () => {
    const objects = new Map();
    const hold = holdAt('create', COMMIT);
    const stalled = openTable(objects, hold.carry).deliver(await payloadOf('a'));
    await hold.reached;
    aged.objects.forEach((content, location) => objects.set(location, content));
    hold.release();
    await expect(stalled).rejects.toMatchObject({ code: 'table-busy' });
    expect(await filesRead(objects)).toEqual(filesOf(aged.payloads));
  });

  it('does not append again what its successor committed long ago', async () => {
    const objects = new Map();
    const [payload] = aged.payloads;
    const hold = holdAt('read', COMMIT);
    const table = openTable(objects, (call) =>
      objects.has(payload.location) ? hold.carry(call) : call.land(),
    );
    const stalled = table.deliver(payload);
    await hold.reached;
    aged.objects.forEach((content, location) => objects.set(location, content));
    hold.release();
    expect(await stalled).toBe(false);
    expect(await filesRead(objects)).toEqual(filesOf(aged.payloads));
  });

  it('mends the hint that it has set back', async () => {
    const objects = new Map();
    const payloads = [await payloadOf('a'), await payloadOf('b')];
    const hold = holdAt('replace', /hint/);
    const stalled = openTable(objects, hold.carry).deliver(payloads[0]);
    await hold.reached;
    await openTable(objects).deliver(payloads[1]);
    hold.release();
    await stalled;
    expect(await filesRead(objects)).toEqual(filesOf(payloads));
  });
});

describe('an old table', () => {
  const counting = (objects) => {
    const calls: string[] = [];
    return { calls, table: openTable(objects, (call) => (calls.push(call.location), call.land())) };
  };

  it('keeps its recent snapshots readable, and little else', async () => {
    const { objects, payloads } = aged;
    const { snapshots } = metadataOf(objects);
    expect(snapshots).toHaveLength(KEPT);
    expect(await filesRead(objects)).toEqual(filesOf(payloads));
    expect(await filesRead(objects, snapshots[0])).toEqual(filesOf(payloads.slice(0, AGE - KEPT + 1)));
    const count = (pattern) =>
      [...objects].filter(([key, file]) => pattern.test(key) && file.length > 0).length;
    expect([count(COMMIT), count(/snap-/)]).toEqual([KEPT, KEPT]);
    expect(count(/manifest-/)).toBeLessThan(KEPT + 8);
  });

  it('lists few manifests, none of them large', () => {
    let listed: ReturnType<typeof dueForMerging> = [];
    for (let commits = 0; commits < 20_000; commits++) {
      const due = dueForMerging(listed);
      const existing_files_count = due.reduce((files, one) => files + one.existing_files_count + 1, 0);
      listed = [
        { manifest_path: '', added_files_count: 1, existing_files_count },
        ...listed.slice(due.length),
      ];
    }
    expect(listed.map((one) => one.existing_files_count + 1)).toEqual([
      32, 512, 1024, 2048, 4096, 4096, 4096, 4096,
    ]);
  });

  it('answers for every delivery, reading each manifest once', async () => {
    const { calls, table } = counting(aged.objects);
    for (const { location, contentHash, byteCount } of aged.payloads)
      expect(await table.digest(location)).toEqual({ contentHash, byteCount });
    expect(calls.length).toBeLessThan(AGE + 20);
  });

  it('keeps a file whose snapshot has expired when asked to recover it', async () => {
    const objects = new Map(aged.objects);
    await openTable(objects).recover(aged.payloads[0].location);
    expect(await filesRead(objects)).toEqual(filesOf(aged.payloads));
  });

  it.each([
    ['stale', '3'],
    ['garbled', 'v?'],
    ['missing', undefined],
  ])('finds its end quickly when the hint is %s', async (_, hint) => {
    const objects = new Map(aged.objects);
    if (hint) objects.set(HINT, Buffer.from(hint));
    else objects.delete(HINT);
    const { calls, table } = counting(objects);
    const payload = await payloadOf('new');
    await table.deliver(payload);
    expect(await filesRead(objects)).toEqual(filesOf([...aged.payloads, payload]));
    expect(calls.length).toBeLessThan(80);
  });
});

it.each([
  ['a missing manifest', /manifest-/, () => undefined],
  ['a manifest list that was cut short', /snap-/, (file) => file.subarray(0, -20)],
  ['a manifest that is not Avro', /manifest-/, () => Buffer.from('something else entirely')],
  ['missing metadata', COMMIT, () => undefined],
])('commits nothing on top of %s', async (_, pattern, damage) => {
  const { objects } = await tableOf(1);
  const location = [...objects.keys()].find((key) => pattern.test(key))!;
  objects.set(location, damage(objects.get(location)));
  await expect(openTable(objects).deliver(await payloadOf('a'))).rejects.toThrow(
    `${location} is missing or unreadable`,
  );
  expect(metadataOf(objects, '2').snapshots).toEqual([]);
});

it("refuses to build on another writer's commit", async () => {
  const { objects } = await tableOf(1);
  objects.set('table/metadata/v2.metadata.json', objects.get('table/metadata/v1.metadata.json')!);
  await expect(openTable(objects).deliver(await payloadOf('a'))).rejects.toThrow(
    /v2.metadata.json.*only writer/,
  );
});
