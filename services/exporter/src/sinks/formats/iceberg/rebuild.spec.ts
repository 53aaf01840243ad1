import { filesOf, filesRead, HINT, metadataOf, openTable, payloadOf, PERMIT, tableOf } from './table.fixture';

it('notices any damage to the metadata that readers use, and is whole again after a rebuild', async () => {
  const { objects: sound, payloads } = await tableOf(3);
  const later = await payloadOf('p0-later');
  let seed = 14;
  const random = (below: number) => (seed = (seed * 48_271) % 0x7fffffff) % below;
  const damages = [
    (file: Buffer) => file.subarray(0, random(file.length)),
    () => undefined,
    (file: Buffer) => {
      const [changed, at] = [Buffer.from(file), random(file.length)];
      changed[at] ^= 1 << random(8);
      // A checksum whose label is changed counts as none, and no reader looks at it.
      const label = file.indexOf('weir-sha256:');
      return label >= 0 && at >= label && at < label + 76 ? undefined : changed;
    },
  ];
  const locations = [...sound.keys()].filter((location) => location.includes('/metadata/'));
  const noticed = new Set<string>();
  for (let round = 0; round < 5 * locations.length * damages.length; round++) {
    const location = locations[Math.floor(round / damages.length) % locations.length];
    const objects = new Map(sound);
    const file = damages[round % damages.length](sound.get(location)!);
    if (file) objects.set(location, file);
    else objects.delete(location);

    const error = await openTable(objects)
      .check(payloads)
      .catch((error) => error);
    if (error) {
      expect([location, error.code]).toEqual([location, 'table-damaged']);
      noticed.add(location);
      await openTable(objects).rebuild(payloads, ['p0'], PERMIT);
    } else expect(noticed).not.toContain(location);
    const table = openTable(objects);
    expect(await table.deliver(await table.located(later))).toBe(true);
    const delivered = { ...later, location: metadataOf(objects).snapshots.at(-1).summary['weir.location'] };
    expect(await filesRead(objects)).toEqual(filesOf([...payloads, delivered]));
    await openTable(objects).check([...payloads, delivered]);
  }
  // The hint, the last version, its list and that one's two manifests.
  expect([noticed.size, noticed.has(HINT)]).toEqual([5, true]);
});

it('leaves out a data file that has no receipt, which is then delivered again', async () => {
  const { objects, payloads } = await tableOf(2);
  await openTable(objects).rebuild([payloads[0]], ['old'], PERMIT);
  const table = openTable(objects);
  await table.recover(payloads[1].location);
  const again = await table.located(payloads[1]);
  expect(await table.deliver(again)).toBe(true);
  expect(await filesRead(objects)).toEqual(filesOf([payloads[0], again]));
});
