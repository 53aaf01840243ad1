import { randomBytes, randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import fc from 'fast-check';
import { Database } from '@weir/shared/platform/database';
import { asProblem } from '@weir/shared/contracts/problems';
import { SegmentReader, SegmentRewriter, SegmentsChanged, SegmentWriter } from '@weir/shared/store/tables';
import { DataKey } from '@weir/shared/platform/sealing';
import { openBody } from '@weir/shared/store/segments';
import type { Settings } from '@weir/shared/platform/settings';
import { Closers } from '../../apps/server/src/closers';
import { openEmbeddedDatabase } from '../../apps/server/src/databases';
import { KnownRows } from '../../services/capture/src/store/append/known-rows';
import { Senders } from '../../services/capture/src/store/append/senders';
import { DamagedRemover } from '../../services/capture/src/lifecycle/damage/damaged-remover';
import { RemovalLog } from '../../libs/shared/src/store/tables';
import { type Cut, RowRemover } from '../../services/capture/src/lifecycle/erasure/row-remover';
import { sealRows } from '../../services/capture/src/rows/drafts/draft';
import { DraftBuilder } from '../../services/capture/src/rows/drafts/draft-builder';
import { scratchDirectory } from '../support';

const home = scratchDirectory();
const closers = new Closers();
const dataKey = new DataKey(randomBytes(32));
const writer = new SegmentWriter(dataKey);
const newRemover = () =>
  new RowRemover(
    new SegmentRewriter(dataKey),
    writer,
    new KnownRows(dataKey),
    new Senders(dataKey, {} as Settings),
    new RemovalLog(dataKey),
    new DamagedRemover(dataKey, new KnownRows(dataKey)),
  );
const RANGE = { partition: 0, after: 0, through: 1 };
let capture: Database;
let policy: Database;
let id: string;

beforeAll(async () => {
  const connection = await openEmbeddedDatabase(home, closers);
  await connection.migrate();
  [capture, policy] = [new Database(connection, 'capture'), new Database(connection, 'policy')];
});
afterAll(() => closers.close().then(() => rmSync(home, { recursive: true })));

async function append(sessionKey = 's') {
  const builder = new DraftBuilder('ada');
  const shared = {
    source: 'test',
    session: 's',
    machine: null,
    time: null,
    type: null,
    paths: [],
    isRedacted: false,
  };
  for (const cwd of ['/goes', '/stays'])
    builder.add({ ...shared, id: cwd, key: cwd, data: Buffer.from('1'), scope: { cwd } });
  const [draft] = await builder.take();
  await capture.transaction(id, (tx) => writer.append(tx, 0, [{ ...draft, sessionKey }]));
}

beforeEach(async () => {
  id = randomUUID();
  await policy.query(
    id,
    'INSERT INTO tenancy.workspaces (id, name, partitions) VALUES (tenancy.tenant(), $1, 1)',
    [id],
  );
  await append();
});

it.each([
  ['is sealed again', [0], ['/stays']],
  ['vanishes', undefined, []],
])('copes with a segment that %s between its key and its body', async (_, scopes, left) => {
  const remove = (cut: Cut) => capture.transaction(id, (tx) => newRemover().removeRows(tx, [cut]));
  const reader = new SegmentReader(capture, dataKey);
  const stale = await reader.page(id, RANGE, 1);
  const [{ body }] = await capture.query<{ body: Buffer }>(id, 'SELECT body FROM capture.segments');
  const carried = new Map([[1, body]]);
  expect(await reader.open(id, stale.segments, carried)).toEqual(await reader.open(id, stale.segments));
  await remove({ partition: 0, seq: 1, scopes });
  await expect(reader.open(id, stale.segments)).rejects.toThrow(SegmentsChanged);
  // The old key still opens the log's copy.
  await expect(reader.open(id, stale.segments, carried)).rejects.toThrow(SegmentsChanged);

  jest.spyOn(reader, 'page').mockResolvedValueOnce(stale);
  const { bodies } = await reader.read(id, RANGE, 1, {});
  expect(bodies.map((lines) => JSON.parse(lines.toString()).id)).toEqual(left);
});

it('removes many whole segments with as few statements as one, and frees their bytes', async () => {
  const statementsFor = async (seqs: number[]) =>
    capture.transaction(id, async (tx) => {
      const spies = [jest.spyOn(tx, 'query'), jest.spyOn(tx, 'binaryRows')];
      const cuts = seqs.map((seq) => ({ partition: 0, seq }));
      const { rows } = await newRemover().removeRows(tx, cuts);
      expect(rows).toBe(2 * seqs.length);
      return spies.flatMap(({ mock }) => mock.calls).length;
    });
  const storedBytes = async () => (await capture.query(id, 'SELECT bytes FROM capture.usage'))[0]['bytes'];
  const bytesOfOne = await storedBytes();
  for (let more = 0; more < 5; more++) await append();

  expect(await statementsFor([1, 2, 4, 6])).toBe(await statementsFor([3]));
  expect(await capture.query(id, 'SELECT seq FROM capture.segments')).toEqual([{ seq: 5 }]);
  expect(await storedBytes()).toBe(bytesOfOne);
});

it('counts just the bytes that are stored, and logs each loss, after any writes, erasures, expiries and upgrades', async () => {
  const [remover, rewriter] = [newRemover(), new SegmentRewriter(dataKey)];
  const workspace = { id, name: id, partitions: 1 } as never;
  const inStore = (work) => capture.transaction(id, work);
  const changes = {
    write: (session) => append(session),
    writeMore: async (session) => (await append(session), append(session)),
    eraseRows: (_, seq) =>
      inStore((tx) => remover.removeRows(tx, [{ partition: 0, seq, scopes: [seq % 2] }])),
    expireRows: (_, seq) => inStore((tx) => remover.removeRows(tx, [{ partition: 0, seq }])),
    eraseRun: (session) => inStore((tx) => remover.removeParts(tx, [session, 'unknown'], new Map())),
    expireRun: (session) => inStore((tx) => remover.expireSessions(tx, workspace, [session])),
    // As redacting again does, it changes the length of a row.
    upgrade: (_, seq) =>
      inStore(async (tx) => {
        for (const before of await rewriter.read(tx, 0, [seq])) {
          const lines = Buffer.concat([
            Buffer.from(' '),
            await openBody(before.key, before.body, before.bytes),
          ]);
          before.index.runs[0][2] += 1;
          await rewriter.replace(tx, 0, [
            [before, await sealRows(before.index, before.rows, lines, undefined)],
          ]);
        }
      }),
  };
  const step = fc.tuple(fc.constantFrom(...Object.keys(changes)), fc.constantFrom('a', 'b', 'c'), fc.nat());

  for (const [change, session, pick] of fc.sample(step, { seed: 7, numRuns: 150 })) {
    const stored = await capture.query<{ seq: number }>(id, 'SELECT seq FROM capture.segments ORDER BY seq');
    await changes[change](session, stored[pick % stored.length]?.seq ?? 1);
    const [amiss] = await capture.query(
      id,
      // Each segment begins with two scopes of one row.
      `SELECT ((SELECT bytes FROM capture.usage) - coalesce(sum(bytes), 0))::int AS bytes,
         ((SELECT 2 * seq FROM capture.streams WHERE stream = 'rows-0') - coalesce(sum(rows), 0)
           - (SELECT coalesce(sum(json_array_length(places)), 0) FROM capture.removals))::int AS rows
       FROM capture.segments`,
    );
    expect([change, amiss]).toEqual([change, { bytes: 0, rows: 0 }]);
  }
});

it('lets a workspace be emptied only once it is closed, and from then on refuses every write', async () => {
  const empty = () => capture.query(id, "SELECT tenancy.erase_rows('capture.events', 10) AS erased");
  await expect(empty()).rejects.toThrow(/not being erased/);
  await policy.query(id, 'UPDATE tenancy.workspaces SET erased_at = now() WHERE id = tenancy.tenant()');
  expect(await append().catch(asProblem)).toMatchObject({ code: 'workspace-erased' });
  expect(await empty()).toEqual([{ erased: 1 }]);
});
