import type { Destination, ObjectStore } from '../../destination';
import type { IcebergTable } from './table';

/** The sink's folder as an Iceberg table. Its code and libraries load on first use. */
export function icebergTable(store: ObjectStore, folder: string): Destination {
  let loading: Promise<IcebergTable> | undefined;
  const table = (): Promise<IcebergTable> =>
    (loading ??= import('./table').then(({ IcebergTable }) => new IcebergTable(store, folder)));
  return {
    probe: () => store.probe(),
    deliver: async (payload, permit) => (await table()).deliver(payload, permit),
    objects: store,
    fileList: {
      check: async (files) => (await table()).check(files),
      rebuild: async (files, lanes, permit) => (await table()).rebuild(files, lanes, permit),
    },
    archive: {
      locate: async (range) => (await table()).locate(range),
      recover: async (location) => (await table()).recover(location),
      digest: async (location) => (await table()).digest(location),
    },
  };
}
