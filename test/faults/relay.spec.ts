import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { type Connection, Database } from '@weir/shared/platform/database';
import type { RowLog, LogEntry } from '@weir/shared/platform/row-log';
import { Notices } from '@weir/shared/platform/notices';
import type { Settings } from '@weir/shared/platform/settings';
import { Closers } from '../../apps/server/src/closers';
import { openEmbeddedDatabase } from '../../apps/server/src/databases';
import { Pacer } from '../../services/capture/src/store/pacer';
import { Relay } from '../../services/capture/src/store/relay/relay';
import { eventually, scratchDirectory } from '../support';

const BODY_BYTES = 500_000;
const home = scratchDirectory();
const closers = new Closers();
let database: Database;

beforeAll(async () => {
  const connection: Connection = await openEmbeddedDatabase(home, closers);
  await connection.migrate();
  database = new Database(connection, 'capture');
});

afterAll(async () => {
  await closers.close();
  rmSync(home, { recursive: true });
});

async function workspaceWith(name: string, segmentsEach: number, bodyBytes: number) {
  const workspace = { id: randomUUID(), name, partitions: 2 };
  await database.query(
    workspace.id,
    `INSERT INTO capture.segments (partition, seq, session_key, rows, bytes, wrapped_key, sealed_index, body)
     SELECT partition, seq, 'session', 1, 1, '', '', $2 FROM generate_series(0, 1) AS partition, generate_series(1, $1) AS seq`,
    [segmentsEach, Buffer.alloc(bodyBytes)],
  );
  return workspace;
}

function relayTo(publish: RowLog['publish'], pacer = new Pacer()) {
  const log = { maxBodyBytes: BODY_BYTES, publish } as RowLog;
  const relay = new Relay(
    database,
    log,
    { mode: 'cluster', deliversInBackground: true } as Settings,
    new Notices(),
    pacer,
  );
  closers.add({ close: () => relay.beforeApplicationShutdown() });
  return relay;
}

it.each([
  ['large', 20, BODY_BYTES],
  ['small', 150, 10],
])(
  'publishes a backlog of %s segments in order, a bounded page at a time',
  async (name, count, bodyBytes) => {
    const pages: LogEntry[][] = [];
    relayTo(async (_, entries) => void pages.push(entries)).wake(await workspaceWith(name, count, bodyBytes));
    await eventually(() => expect(pages.flat()).toHaveLength(2 * count));

    const seqs = (at: number) => pages.flat().flatMap(({ partition, seq }) => (partition === at ? seq : []));
    const all = Array.from({ length: count }, (_, at) => at + 1);
    expect([seqs(0), seqs(1)]).toEqual([all, all]);
    expect(Math.max(...pages.map(({ length }) => length * bodyBytes))).toBeLessThan(9_000_000);
  },
);

it('goes on to the next workspace when one cannot be published, and reports that one', async () => {
  const warn = jest.spyOn(process.stderr, 'write').mockReturnValue(true);
  const published: string[] = [];
  const relay = relayTo(async ({ name }) => {
    if (name === 'broken') throw new Error('Its topic is unusable');
    published.push(name);
  });
  const workspaces = [await workspaceWith('broken', 1, 10), await workspaceWith('healthy', 1, 10)];
  for (const workspace of workspaces) relay.wake(workspace);
  await eventually(() => expect(warn).toHaveBeenCalledWith(expect.stringContaining('Its topic is unusable')));
  await eventually(() => expect(published).toEqual(['healthy']));
  warn.mockRestore();
});

it('publishes past workspaces that are paused, and comes back to them unasked', async () => {
  const published: string[] = [];
  const names = ['busy-a', 'busy-b', 'busy-c', 'quiet'];
  const workspaces = [];
  for (const name of names) workspaces.push(await workspaceWith(name, 1, 10));
  const pacer = new Pacer();
  const pause = jest.spyOn(pacer, 'pausedMs').mockImplementation((id) => (id === workspaces[3].id ? 0 : 10));
  const relay = relayTo(async ({ name }) => void published.push(name), pacer);
  for (const workspace of workspaces) relay.wake(workspace);
  await eventually(() => expect(published).toEqual(['quiet']));

  pause.mockRestore();
  await eventually(() => expect(published.toSorted()).toEqual(names));
});
