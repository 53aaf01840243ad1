import { holdDeliveries } from '../faults/traps';
import { withAdmin } from '../promises/cluster-probes';
import { DIARY, newScene, row, WORK } from '../promises/scene';
import { Cluster, eventually } from '../support';
import { Intruder } from './recovery';
import { HALF_WAY, type Stage } from './stage';
import { type FilledTenant, fillTenant, seedBaselines } from './tenant.fixture';

type Kind = keyof FilledTenant['marks'];

/** They change by themselves. */
const RESTLESS = [
  'exporter.claims',
  'tenancy.tokens',
  'capture.retention_sweeps',
  'capture.retention_clock',
  'capture.relay_positions',
];
const byId = (receipts) => receipts.toSorted((one, other) => one.exportId.localeCompare(other.exportId));

export function describeErasure(stage: Stage) {
  describe('12. erased means gone', () => {
    const intruder = new Intruder();
    let mine: FilledTenant;
    let theirs: FilledTenant;
    let ids: Record<string, string>;
    let theirTables: object;
    let left: Kind[];

    const canariesOf = ({ marks }: FilledTenant, kinds = Object.keys(marks)) =>
      kinds.flatMap((kind) => Object.values<string>(marks[kind]));
    const rowsOf = (tables, { name }: FilledTenant, except: string[] = []) =>
      Object.entries<{ workspace_id: string }[]>(tables)
        .filter(([table]) => !except.includes(table))
        .flatMap(([table, rows]) =>
          rows.filter((one) => one.workspace_id === ids[name]).map((one) => table + JSON.stringify(one)),
        )
        .sort();

    /** Just the canaries of this erasure have gone, and the other workspace is as it was. */
    async function expectGone(kind: Kind) {
      left = left.filter((other) => other !== kind);
      const { tables, recovers } = await intruder.breakIn(stage.deployment);
      expect(recovers(canariesOf(mine))).toEqual(canariesOf(mine, left));
      expect(recovers(canariesOf(theirs))).toEqual(canariesOf(theirs));
      expect(rowsOf(tables, theirs, RESTLESS)).toEqual(theirTables);
      return tables;
    }

    /** Checks an erasure's record against the rows that it took and the objects that hold them. */
    async function eraseAndCheck(kind: Kind, target: string, erase = () => mine.erase(kind, target)) {
      const before = await mine.lines();
      const preview = await mine.preview(kind, target);
      expect(await mine.lines()).toEqual(before);
      const record = await erase();
      const after = await mine.lines();
      const gone = before.filter((line) => !after.includes(line));
      expect(after).toEqual(before.filter((line) => !gone.includes(line)));
      expect(record.erased).toMatchObject({ ...preview.erased, rows: gone.length });
      expect(byId(record.copies)).toEqual(byId(await mine.receiptsHolding(gone)));
      expect(byId(preview.copies)).toEqual(byId(record.copies));
      return record;
    }

    beforeAll(async () => {
      [mine, theirs] = await Promise.all([fillTenant(stage), fillTenant(stage)]);
      await seedBaselines(stage, [mine, theirs]);
      left = Object.keys(mine.marks) as Kind[];
    });

    it('finds every canary before any erasure', async () => {
      const { tables, recovers } = await intruder.breakIn(stage.deployment);
      const all = [...canariesOf(mine), ...canariesOf(theirs)];
      expect(recovers(all)).toEqual(all);
      ids = Object.fromEntries(tables['tenancy.workspaces'].map(({ name, id }) => [name, id]));
      theirTables = rowsOf(tables, theirs, RESTLESS);
    });

    it('erases a session with its fork, and ignores all that comes of them later', async () => {
      const { name } = mine.marks.session;
      const { erased, copies } = await eraseAndCheck('session', name);
      expect(erased).toEqual({ rows: 2 });
      await expectGone('session');
      expect(await mine.postAgain('session', 'child')).toMatchObject({ rows: 0, ignored: 2 });
      expect(await mine.post(row(WORK, 'later', { session: name }))).toMatchObject({ rows: 0, ignored: 1 });
      // Their paths were on the question topics again, which the next erasure clears.
      const again = await mine.erase('session', name);
      expect({ ...again, copies: byId(again.copies) }).toEqual({ erased: { rows: 0 }, copies: byId(copies) });
    });

    it('erases a run, whole', async () => {
      const { erased, copies } = await eraseAndCheck('run', mine.runs.run);
      expect(erased).toEqual({
        rows: 4,
        protocol_run: 1,
        protocol_episode: 1,
        observation_trace: 1,
        reward_trace: 1,
        protocol_action_authority_binding: 1,
        protocol_execution_idempotency: 1,
        human_baseline_session: 1,
        human_baseline_consent_event: 1,
      });
      expect(copies.filter(({ run }) => run === mine.runs.run)).toHaveLength(1);
      expect((await mine.api.request('GET', `/v1/runs/${mine.runs.run}`)).status).toBe(404);
      await expectGone('run');
    });

    it('erases a directory by itself after kill -9, and gives the record to whoever asks again', async () => {
      const { erased } = await eraseAndCheck('directory', mine.dir, async () => {
        await stage.killDuring(HALF_WAY.removed, () => mine.erase('directory', mine.dir));
        await eventually(async () =>
          expect((await mine.api.call('GET', '/v1/erasures')).at(-1)).toMatchObject({
            kind: 'directory',
            endedAt: expect.any(String),
          }),
        );
        await expectGone('directory');
        return mine.erase('directory', mine.dir);
      });
      expect(erased).toMatchObject({ rows: 8, protocol_run: 1 });
      expect(await mine.postAgain('mixed', 'inside')).toMatchObject({ rows: 0, duplicates: 2, ignored: 4 });
    });

    it("erases an actor's rows, runs and name, and records new work under a new token", async () => {
      const { name } = mine.marks.actor;
      expect((await eraseAndCheck('actor', name)).erased).toMatchObject({ rows: 6, protocol_run: 1 });
      await expectGone('actor');
      expect((await mine.theActor.request('GET', '/v1/status')).status).toBe(401);
      const returned = await mine.as('ingest', name);
      expect(await mine.postActorsAgain(returned)).toMatchObject({ rows: 0, ignored: 2 });
      await returned.postRows([row(mine.dir, 'new work', { session: 'shared' })]);
      expect((await mine.lines(`actor=${name}`)).map((line) => JSON.parse(line).data.text)).toEqual([
        'new work',
      ]);
    });

    it('lets an old sink and a new one carry on past what is gone', async () => {
      await mine.api.call('POST', '/v1/sinks/idle/resume');
      await eventually(() => mine.export());
      expect(mine.texts()).toContain('new work');
      const left = (await mine.rows()).map(({ data }) => data.text);
      // It follows an erased row that had touched the directory, so it is kept and withheld.
      expect(left).toContain('after');
      await mine.expectExactly(
        left.filter((text) => text !== 'after'),
        'idle',
      );
      expect((await mine.api.call('POST', '/v1/receipts/verify')).failed).toEqual([]);
    });

    it('erases a workspace by itself after kill -9, with its tokens, topics and groups', async () => {
      const { deployment } = stage;
      const erase = () => deployment.operator.call('DELETE', `/v1/workspaces/${mine.name}`);
      const inKafka = async ({ name }: FilledTenant) =>
        deployment instanceof Cluster
          ? withAdmin(deployment, async (admin) =>
              [
                ...(await admin.listTopics()),
                ...(await admin.listGroups()).groups.map(({ groupId }) => groupId),
              ]
                .filter((one) => one.includes(name))
                .sort(),
            )
          : [];
      const [receipts, rows, theirTopics] = [
        await mine.api.call('GET', '/v1/receipts'),
        await mine.lines(),
        await inKafka(theirs),
      ];
      expect(theirTopics).toHaveLength(deployment instanceof Cluster ? 5 : 0);

      await stage.killDuring(HALF_WAY.halfEmptied, erase);
      expect((await mine.api.request('GET', '/v1/rows')).status).toBe(401);
      const record = await erase();
      expect(record.erased).toMatchObject({
        rows: rows.length,
        credential_vault: 1,
        protocol_run: 1,
        tokens: 3,
        rules: 1,
      });
      expect(record.copies).toEqual(
        receipts.map((one) =>
          one.sink === 'stream' ? { ...one, kind: 'kafka', location: 'kafka:stream' } : one,
        ),
      );
      expect(rowsOf(await expectGone('workspace'), mine)).toEqual([]);
      expect([await inKafka(mine), await inKafka(theirs)]).toEqual([[], theirTopics]);
      expect(await theirs.api.call('GET', '/v1/credentials')).toHaveLength(1);

      expect(await erase()).toEqual({ erased: { rows: 0 }, copies: [], incomplete: ['workspace-erased'] });
      expect((await deployment.operator.request('DELETE', '/v1/workspaces/never')).status).toBe(404);
      const namesake = await deployment.tenant(mine.name);
      expect(await namesake.api.postRows([{ id: 'theirs', session: 'shared' }])).toMatchObject({ rows: 1 });
    });

    it('is a fence for a delivery that was under way', async () => {
      const scene = await newScene(stage);
      await scene.post(row(DIARY, 'canary'), row(WORK, 'control'));
      const hold = holdDeliveries(scene.target('archive'), 'writing');
      await scene.addSink();
      await hold.reached();
      const { erased, copies } = await scene.api.call('POST', '/v1/erasures', {
        kind: 'directory',
        target: DIARY,
      });
      hold.release();
      expect([erased, copies]).toEqual([{ rows: 1 }, []]);
      await eventually(() => scene.export());
      await scene.expectExactly(['control']);
    });
  });
}
