import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { ROUTES, takesIdempotencyKey } from '@weir/shared/contracts/routes';
import { type Lab, newLab, step } from '../runs/recording.fixture';
import { type Cluster, eventually, filesUnder } from '../support';
import { asSuperuser } from './cluster-probes';
import { DIARY, type Mode, row, WORK } from './scene';

const KEYS = 'capture.agentenv_protocol_idempotency';

/** Prepares a workspace, and gives the id or name for the path, the body and further headers. */
type Case = (lab: Lab, cluster: Cluster) => Promise<{ in?: string; body?: unknown; headers?: object } | void>;

const content = () => ({ name: randomUUID(), version: '1' });
const ofRun: Case = async (lab) => ({ in: (await lab.startRun()).id });
const withSink =
  (options = {}) =>
  async (lab: Lab) => {
    await lab.post(row(WORK, 'control'));
    await lab.addSink({ flushSeconds: 3600, ...options });
  };
const newSink: Case = async (lab) => ({
  body: { name: 'archive', target: lab.target('archive'), paused: true },
});

async function checkAll({ api }: Lab) {
  let after;
  do ({ next: after } = await api.call('POST', '/v1/damage/check', { after }));
  while (after);
}

/** Spoils a column of the workspace's one segment, and has a check note that. */
async function damage(lab: Lab, cluster: Cluster, column: string) {
  await lab.post(row(WORK, 'control'));
  await asSuperuser(cluster, (client) =>
    client.query(
      `UPDATE capture.segments SET ${column} = repeat('x', 64)::bytea
       WHERE workspace_id = (SELECT id FROM tenancy.workspaces WHERE name = $1)`,
      [lab.name],
    ),
  );
  await checkAll(lab);
}

/** The key is in the transaction of the write. */
const WITH_WRITE: Record<string, Case> = {
  postRows: async () => ({ body: { source: 'test', session: 'one', data: {} } }),
  async releaseSession(lab) {
    await lab.restrict(DIARY);
    await lab.post(row(WORK, 'read', { paths: [DIARY] }), row(WORK, 'after'));
    const { ticket } = await lab.api.call('GET', '/v1/sessions/session/release');
    return { in: 'session', body: { ticket } };
  },
  publishPack: async () => ({ body: { ...content(), content: {} } }),
  publishManifest: async () => ({ body: { ...content(), packs: [], spec: {} } }),
  startRun: async ({ manifest }) => ({ body: { manifest } }),
  startEpisode: ofRun,
  async recordSteps(lab) {
    const { id, authority } = await lab.startEpisode();
    return { in: id, body: step('one'), headers: { 'weir-authority': authority } };
  },
  endEpisode: async (lab) => ({ in: (await lab.startEpisode()).id }),
  endRun: ofRun,
  pinRun: ofRun,
  async unpinRun(lab) {
    const { id } = await lab.startRun();
    await lab.api.call('POST', `/v1/runs/${id}/pin`);
    return { in: id };
  },
  erase: async () => ({ body: { kind: 'directory', target: DIARY } }),
  async discardLost(lab, cluster) {
    await damage(lab, cluster, 'body');
    await lab.api.call('POST', '/v1/damage/repair', {});
    const [{ segment }] = await lab.api.call('GET', '/v1/damage');
    return { body: { segments: [segment] } };
  },
  addSink: newSink,
  pauseSink: async (lab) => (await lab.addSink(), { in: 'archive' }),
  resumeSink: async (lab) => (await lab.addSink({ paused: true }), { in: 'archive' }),
  replayRuns: async () => undefined,
  replayReceipts: async () => undefined,
};

/** Each of their transactions records its own progress, so a repeat finds nothing left to do. */
const REPEATABLE: Record<string, Case> = {
  exportRows: withSink(),
  async backfillSink(lab) {
    await lab.restrict(WORK);
    await withSink()(lab);
    await lab.export();
    await lab.lift(WORK);
    return { in: 'archive' };
  },
  async exportRun(lab) {
    const { id } = await lab.startRun();
    await lab.api.call('POST', `/v1/runs/${id}/end`);
    await lab.addSink();
    await lab.export();
    return { in: id, body: { sink: 'archive' } };
  },
  verifyReceipts: async (lab) => (await withSink()(lab), lab.export()),
  async repairReceipts(lab) {
    await withSink()(lab);
    await lab.export();
    rmSync(filesUnder(lab.target('archive')).find((file) => file.includes('.jsonl'))!);
  },
  checkStore: (lab, cluster) => damage(lab, cluster, 'body'),
  repairStore: (lab, cluster) => damage(lab, cluster, 'sealed_usage'),
  repairSafeguards: async () => undefined,
  reviewRestore: async () => undefined,
  applyRetention: async () => undefined,
};

/** Only a laptop serves these. A repeat finds its rows to be duplicates, and a preview writes nothing. */
const OF_LAPTOPS = ['importFiles', 'previewImport', 'restoreRows'];
/** Their replies hold a secret, which is never stored, or the vault serves them, which has no key to seal a reply. */
const UNKEYED = [
  'createWorkspace',
  'createToken',
  'createSignIn',
  'redeemSignIn',
  'addCredential',
  'rotateCredential',
  'rewrapVault',
];

/** The window between a POST's write and its Idempotency-Key, which a trigger in PostgreSQL opens. */
export function describeKeyedPosts(mode: Mode & { deployment: Cluster }) {
  describe('a POST that fails as it stores its reply', () => {
    const sql = (text: string) =>
      asSuperuser(mode.deployment, async (client) => (await client.query(text)).rows);
    const atReply = (action: string, on = 'INSERT OR UPDATE') =>
      sql(`CREATE OR REPLACE FUNCTION public.at_reply() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN ${action}; RETURN NEW; END $$;
           CREATE TRIGGER at_reply BEFORE ${on} ON ${KEYS} FOR EACH ROW WHEN (NEW.claim IS NULL) EXECUTE FUNCTION public.at_reply()`);
    const mend = () => sql(`DROP TRIGGER IF EXISTS at_reply ON ${KEYS}`);
    afterEach(mend);

    async function prepared(name: string, prepare: Case) {
      const lab = await newLab(mode);
      const { in: id, body = {}, headers } = (await prepare(lab, mode.deployment)) ?? {};
      const { path, access } = ROUTES[name];
      const api = access === 'operator' ? mode.deployment.operator : lab.api;
      const more = {
        ...headers,
        'idempotency-key': name,
        ...(access === 'operator' && { 'weir-workspace': lab.name }),
      };
      const mine = `WHERE workspace_id = (SELECT id FROM tenancy.workspaces WHERE name = '${lab.name}')`;
      const tables = [
        ...['capture', 'policy', 'exporter'].map((service) => `${service}.events ${mine}`),
        'capture.agentenv_packs',
        'capture.agentenv_manifests',
      ];
      return {
        lab,
        send: () => api.request('POST', path.replace(/\{\w+\}/, id!), body, more),
        written: () =>
          sql(`SELECT ${tables.map((table, at) => `(SELECT count(*) FROM ${table}) AS "${at}"`).join()}`),
      };
    }

    it('is tried here, whichever route it is', () => {
      const posts = Object.entries(ROUTES).filter(([, { method }]) => method === 'POST');
      const named = (isKeyed: boolean) =>
        posts
          .filter(([, route]) => takesIdempotencyKey(route) === isKeyed)
          .map(([name]) => name)
          .sort();
      expect(named(true)).toEqual([...Object.keys({ ...WITH_WRITE, ...REPEATABLE }), ...OF_LAPTOPS].sort());
      expect(named(false)).toEqual([...UNKEYED].sort());
    });

    it.each(Object.entries(WITH_WRITE))(
      'has written nothing, and then writes once: %s',
      async (name, prepare) => {
        const { send, written } = await prepared(name, prepare);
        const before = await written();
        await atReply("RAISE 'lost'");
        expect([(await send()).status, await written()]).toEqual([500, before]);
        await mend();
        const { status, text } = await send();
        const after = await written();
        expect([status, after]).toEqual([200, expect.not.arrayContaining(before)]);
        expect([(await send()).text, await written()]).toEqual([text, after]);
      },
    );

    it.each(Object.entries(REPEATABLE))('has done its work, and does no more: %s', async (name, prepare) => {
      const { send, written } = await prepared(name, prepare);
      await atReply("RAISE 'lost'");
      expect((await send()).status).toBe(500);
      const after = await written();
      await mend();
      expect([(await send()).status, await written()]).toEqual([200, after]);
    });

    it('gives the record of the erasure that it began, and erases no later row', async () => {
      const { lab, send } = await prepared('erase', WITH_WRITE.erase);
      await lab.post(row(DIARY, 'canary'));
      await atReply("RAISE 'lost'", 'UPDATE');
      expect((await send()).status).toBe(500);
      await mend();
      await lab.post(row(DIARY, 'later', { session: 'later' }), row(DIARY, 'later', { session: 'later' }));
      expect((await send()).body.erased.rows).toBe(1);
      expect(await lab.rows()).toHaveLength(2);
    });

    it('adds its sink when it is sent again after kill -9', async () => {
      const { lab, send } = await prepared('addSink', newSink);
      await atReply('PERFORM pg_advisory_xact_lock(1)');
      await asSuperuser(mode.deployment, async (holder) => {
        await holder.query('SELECT pg_advisory_lock(1)');
        const first = send().catch(() => undefined);
        const waiting =
          "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'";
        await eventually(async () => expect(await sql(waiting)).toHaveLength(1));
        await mode.crash('exporter', () => holder.query('SELECT pg_advisory_unlock(1)'));
        await first;
      });
      // In place of waiting for the dead process's claim to lapse.
      await sql(`UPDATE ${KEYS} SET expires_at = now() WHERE claim IS NOT NULL`);
      expect(await send()).toMatchObject({ status: 200, body: { name: 'archive' } });
      expect(await lab.api.call('GET', '/v1/sinks')).toHaveLength(1);
    });
  });
}
