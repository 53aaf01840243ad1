import { claudeSession, type Cluster, eventually } from '../support';
import { asSuperuser } from './cluster-probes';
import { DIARY, newScene, row, type Scene, WORK } from './scene';

/** What a failover to a standby that lagged does, behind services that keep running. */
export function describeLostCommits(mode: { deployment: Cluster }) {
  describe('after the database has lost a commit', () => {
    let scene: Scene;
    beforeEach(async () => void (scene = await newScene(mode)));

    const sql = (text: string) =>
      asSuperuser(mode.deployment, (client) =>
        client.query(
          text.replaceAll(
            'MINE',
            `workspace_id = (SELECT id FROM tenancy.workspaces WHERE name = '${scene.name}')`,
          ),
        ),
      );
    const takeBack = (service: string, stream: string) =>
      sql(`WITH head AS (UPDATE ${service}.streams SET seq = seq - 1 WHERE MINE AND stream = '${stream}' RETURNING seq)
           DELETE FROM ${service}.events WHERE MINE AND stream = '${stream}' AND seq > (TABLE head)`);
    const replaceRule = `WITH lost AS (DELETE FROM policy.events WHERE MINE AND stream = 'rules' RETURNING *)
                 INSERT INTO policy.events (workspace_id, stream, seq, event)
                 SELECT workspace_id, stream, seq, replace(event::text, '/vault', '${DIARY}')::json FROM lost`;
    const ruled = async () => (await scene.api.call('GET', '/v1/policy/rules')).map(({ target }) => target);
    const shown = async () => (await scene.api.request('GET', '/v1/rows')).text;

    it('applies the next rule, and the lost one when it is set again', async () => {
      await scene.post(row(DIARY, 'canary', { session: 'a' }), row('/vault', 'canary', { session: 'b' }));
      await scene.post(row(WORK, 'control'));
      await scene.restrict('/vault');
      expect(await ruled()).toEqual(['/vault']);
      await takeBack('policy', 'rules');
      await scene.weir.json('policy', 'set', DIARY, 'local-only');
      expect(await ruled()).toEqual([DIARY]);
      await takeBack('policy', 'rules');
      for (const directory of [DIARY, '/vault']) await scene.restrict(directory);
      await scene.addSink();
      await scene.export();
      await scene.expectExactly(['control']);
    });

    it('follows the rule that another replica has given the same number', async () => {
      await scene.post(row(DIARY, 'canary'), row(WORK, 'control'));
      await scene.restrict('/vault');
      expect(await shown()).toContain('canary');
      await sql(replaceRule);
      expect(await ruled()).toEqual([DIARY]);
      expect(await shown()).not.toContain('canary');
    });

    it('delivers nothing by verdicts of a lost rule, though the rule that replaced it has its number', async () => {
      await scene.post(row(DIARY, 'canary'), row(WORK, 'control'));
      await scene.restrict('/vault');
      await asSuperuser(mode.deployment, async (holder) => {
        const mine = `workspace_id = (SELECT id FROM tenancy.workspaces WHERE name = '${scene.name}')`;
        await scene.addSink({ paused: true });
        // The batch is judged, and then waits here for its lease.
        await holder.query(`BEGIN; SELECT FROM policy.streams WHERE ${mine} AND stream = 'rules' FOR UPDATE`);
        await scene.resume();
        const blocked =
          'SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid))';
        await eventually(async () => expect((await holder.query(blocked)).rowCount).toBeGreaterThan(0));
        await holder.query(`${replaceRule.replace('MINE', mine)}; COMMIT`);
      });
      await scene.export();
      await scene.expectExactly(['control']);
    });

    it('pauses a sink whose pause was lost', async () => {
      await scene.addSink();
      await scene.pause();
      expect((await scene.status()).state).toBe('paused');
      await takeBack('exporter', 'sinks');
      expect((await scene.status()).state).not.toBe('paused');
      await scene.pause();
      const { rows } = await sql("SELECT seq FROM exporter.streams WHERE MINE AND stream = 'sinks'");
      expect(Number(rows[0].seq)).toBe(2);
    });

    it('records a lost row when it is sent again, also once its list has a successor of the same id', async () => {
      const post = (id: string) => scene.post(row(WORK, id, { id }));
      for (const id of ['kept', 'lost', 'later']) await post(id);
      await sql(`WITH lost AS (DELETE FROM capture.row_keys WHERE MINE AND id > (SELECT min(id) FROM capture.row_keys WHERE MINE) RETURNING *)
                 INSERT INTO capture.row_keys (workspace_id, session_key, id, sealed_keys) OVERRIDING SYSTEM VALUE
                 SELECT workspace_id, session_key, (SELECT min(id) FROM lost), sealed_keys FROM lost ORDER BY lost.id DESC LIMIT 1`);
      expect(await post('lost')).toMatchObject({ rows: 1 });
      expect(await post('later')).toMatchObject({ duplicates: 1 });
      expect(await post('kept')).toMatchObject({ duplicates: 1 });
    });

    it('holds a summary whose message it no longer has', async () => {
      const [first, next] = [claudeSession(), claudeSession()];
      const prompt = first.user(WORK, 'control');
      const claude = (session: string, data: object) => ({ source: 'claude-code', session, cwd: WORK, data });
      await scene.post(claude(first.id, prompt), claude(next.id, next.summary('retold', prompt.uuid)));
      expect(await shown()).toContain('retold');
      await sql('DELETE FROM capture.message_lists WHERE MINE');
      expect(await shown()).not.toContain('retold');
    });
  });
}
