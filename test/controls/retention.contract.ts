import { randomUUID } from 'node:crypto';
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DIARY, row, WORK } from '../promises/scene';
import { asOwner, newTeam, type Stage, type Team } from './stage';

const DAY = 86_400;

export function describeRetention(stage: Stage) {
  describe('retention, with a test clock', () => {
    let team: Team;
    const warnings = async (days: number) => (await team.later(days, 'GET', '/v1/retention')).warnings;
    beforeEach(async () => void (team = await newTeam(stage)));

    it('expires a delivered run after 365 days, and keeps rows and what is pinned, running or withheld', async () => {
      await team.restrict(DIARY);
      await team.addSink();
      await team.post(row(WORK, 'a transcript row'));
      const [delivered, pinned, withheld] = [
        await team.finishedRun(),
        await team.finishedRun(),
        await team.finishedRun({ cwd: DIARY }),
      ];
      const running = await team.openRun();
      await team.api.call('POST', `/v1/runs/${pinned}/pin`);
      await team.export();

      expect((await team.sweep(364)).expired).not.toHaveProperty('protocol_run');
      expect(await team.sweep(366)).toEqual({ expired: { protocol_run: 1 }, gaps: [] });
      await team.sweep(10_000);
      expect(await team.runIds()).toEqual([pinned, withheld, running.id].sort());
      expect(await team.rowsText()).not.toContain(delivered);
      expect(await team.rowsText()).toContain('a transcript row');

      await team.api.call('POST', `/v1/runs/${pinned}/unpin`);
      await team.lift(DIARY);
      await team.backfill();
      await team.sweep(366);
      expect(await team.runIds()).toEqual([running.id]);
    });

    it('keeps a run that no sink has had, or that a sink has yet to pass', async () => {
      const run = await team.finishedRun();
      const isKept = async () => (await team.sweep(366), await team.runIds()).includes(run);
      expect(await isKept()).toBe(true);
      await team.addSink({ from: 'now' }, 'late');
      await team.addSink({ sources: ['codex'] }, 'other');
      await team.export();
      expect(await isKept()).toBe(true);

      await team.addSink({ paused: true });
      await team.addSink({}, 'quick');
      await team.api.call('POST', '/v1/exports', { sink: 'quick' });
      expect(await isKept()).toBe(true);
      await team.resume();
      await team.export();
      expect(await isKept()).toBe(false);
    });

    it.each(['rows', 'iceberg', 'a run export'])(
      'keeps a run until its copy as %s is there and whole',
      async (as) => {
        const run = await team.finishedRun();
        await team.addSink(as === 'rows' ? {} : as === 'iceberg' ? { format: as } : { paused: true });
        if (as === 'a run export')
          await team.api.call('POST', `/v1/runs/${run}/exports`, { sink: 'archive' });
        else await team.export();
        const target = team.target('archive');
        const objects = (await team.api.call('GET', '/v1/receipts')).map(({ location }) =>
          join(target, location),
        );
        const kept = { expired: {}, kept: [{ sink: 'archive', runs: 1 }] };
        const sweep = async () => {
          const { expired, kept } = await team.sweep(366);
          return { expired: expired.protocol_run ? expired : {}, kept };
        };

        renameSync(target, `${target}.away`);
        expect(await sweep()).toEqual(kept);
        renameSync(`${target}.away`, target);
        writeFileSync(objects.at(-1), 'changed');
        expect(await sweep()).toEqual(kept);
        rmSync(objects.at(-1));
        expect(await sweep()).toEqual(kept);
        await team.api.call('POST', '/v1/receipts/repair', {});
        expect(await sweep()).toEqual({ expired: { protocol_run: 1 } });
        expect(await team.audit({ type: 'run-expired' })).toMatchObject([
          { details: { run, checkedAt: 'archive' } },
        ]);
        expect((await team.api.call('GET', '/v1/retention')).removed).toMatchObject([
          { class: 'protocol_run', count: 1 },
        ]);
      },
    );

    it('lets nothing expire by a clock that has jumped, until a week of use bears it out', async () => {
      await team.addSink();
      await team.post(row(WORK, 'a row'));
      await Promise.all([team.finishedRun(), team.openRun()]);
      await team.export();
      await team.keep('rows', 30 * DAY);
      const sweep = (days: number) => team.sweep(days, { trustClock: false });
      for (const days of [400, 400.1, 401, 800, 0, -400, 0, 400, 401, 402, 403, 404, 405, 406])
        expect([days, (await sweep(days)).expired]).toEqual([days, {}]);
      expect((await team.later(406, 'GET', '/v1/retention')).clock).toMatchObject({ daysLeft: 1 });
      expect(await sweep(407)).toMatchObject({
        expired: { rows: 1, protocol_run: 1, protocol_action_authority_binding: 1 },
      });
    });

    it('counts a run export as delivery only if the run had finished', async () => {
      const [finished, early] = [await team.finishedRun(), await team.openRun()];
      const exportRun = async (id: string) => {
        await team.addSink({ from: 'now' }, id);
        await team.api.call('POST', `/v1/runs/${id}/exports`, { sink: id });
      };
      await exportRun(finished);
      await exportRun(early.id);
      await team.api.call('POST', `/v1/runs/${early.id}/end`, {});
      await team.export();
      await team.sweep(366);
      expect(await team.runIds()).toEqual([early.id]);
    });

    it("warns before a workspace's own limit overtakes a sink, holds it, and audits the gap", async () => {
      const other = await newTeam(stage);
      await other.post(row(WORK, 'not theirs to limit'));
      await team.addSink();
      await team.post(row(WORK, 'sent'));
      await team.export();
      await team.pause();
      await team.post(row(WORK, 'lost', { id: 'one' }), row(WORK, 'lost too', { id: 'two' }));
      const run = await team.finishedRun();
      await team.keep('rows', 30 * DAY);

      expect(await warnings(14)).toEqual([]);
      expect(await warnings(16)).toMatchObject([{ sink: 'archive', class: 'rows', rows: 2 }]);
      expect((await team.sweep(29)).expired).toEqual({});
      expect(await team.sweep(31)).toEqual({ expired: { rows: 3 }, gaps: [{ sink: 'archive', rows: 2 }] });
      expect(await team.audit({ type: 'expired' })).toMatchObject([
        { actor: null, details: { class: 'rows', count: 3, gaps: [{ sink: 'archive', rows: 2 }] } },
      ]);
      expect(await team.rowsText()).not.toMatch(/sent|lost/);
      expect(await team.runIds()).toEqual([run]);
      expect(await other.rowsText()).toContain('not theirs to limit');

      expect(await team.post(row(WORK, 'lost', { id: 'one' }), row(WORK, 'new'))).toMatchObject({ rows: 1 });
      await team.resume();
      await team.export();
      expect(team.texts().filter(Boolean).sort()).toEqual(['new', 'sent']);
      expect((await team.api.call('POST', '/v1/receipts/verify', {})).failed).toEqual([]);
    });

    it('holds a limit on runs whether or not they were delivered, but not against a pin', async () => {
      await team.addSink({ paused: true });
      const [pinned] = [await team.finishedRun(), await team.finishedRun()];
      await team.api.call('POST', `/v1/runs/${pinned}/pin`);
      await team.keep('protocol_run', 'forever');
      expect((await team.sweep(10_000)).expired).toEqual({});

      await team.keep('protocol_run', 10 * DAY);
      expect(await warnings(6)).toMatchObject([{ sink: 'archive', class: 'protocol_run', rows: 6 }]);
      expect(await team.sweep(11)).toEqual({
        expired: { protocol_run: 1 },
        gaps: [{ sink: 'archive', rows: 6 }],
      });
      expect(await team.runIds()).toEqual([pinned]);
    });

    it("does not take an expired run's rows back from its own export", async () => {
      await team.finishedRun();
      const exported = await team.rowsText();
      await team.keep('protocol_run', DAY);
      expect((await team.sweep(2)).expired).toEqual({ protocol_run: 1 });
      const { body } = await team.api.request('POST', '/v1/rows', exported);
      expect(body).toMatchObject({ rows: 0, ignored: 6 });
      expect(await team.rowsText()).toBe('');
    });

    it('forgets an authority after its window, and an idempotency key after 7 days', async () => {
      const { manifest } = await team.publish();
      const start = async () =>
        (await team.api.request('POST', '/v1/runs', { manifest }, { 'idempotency-key': 'k' })).body.id;
      const [first, open] = [await start(), await team.openRun()];

      expect((await team.sweep(0.9)).expired).toEqual({});
      expect((await team.step(open, 'second')).status).toBe(200);
      expect((await team.sweep(6)).expired).toEqual({ protocol_action_authority_binding: 1 });
      expect(await start()).toBe(first);
      expect((await team.sweep(8)).expired).toEqual({ protocol_idempotency: 1 });
      expect(await start()).not.toBe(first);
    });

    it("deletes packs and manifests after a day's grace, unless any workspace refers to them", async () => {
      const other = await newTeam(stage);
      const [unused, used] = [await team.publish(), await other.publish()];
      await other.openRun();
      const exists = async ({ pack, manifest }) => [
        (await other.api.request('POST', '/v1/runs', { manifest })).status === 200,
        (await other.api.request('POST', '/v1/manifests', { name: 'probe', version: 1, packs: [pack] }))
          .status === 200,
      ];
      const fresh = await team.publish('within its grace');
      await team.sweep(0.9);
      expect(await exists(fresh)).toEqual([true, true]);
      await team.sweep(1.1);
      expect([await exists(unused), await exists(used)]).toEqual([
        [false, false],
        [true, true],
      ]);
    });

    it('erases a baseline session, with its consent events, once consent is withdrawn', async () => {
      const [withdrawn, renewed] = [randomUUID(), randomUUID()];
      await asOwner(stage, team.name, async (query) => {
        await query(`INSERT INTO capture.agentenv_human_baseline_sessions (id, actor_key, sealed_recording)
                     VALUES ('${withdrawn}', 'a', 'a'), ('${renewed}', 'b', 'b')`);
        await query(`INSERT INTO capture.agentenv_human_baseline_consent_events (session_id, seq, consents) VALUES
                     ('${withdrawn}', 1, true), ('${withdrawn}', 2, false), ('${renewed}', 1, false), ('${renewed}', 2, true)`);
      });
      await team.sweep(0);
      expect(await team.audit({ type: 'expired' })).toMatchObject([{ details: { count: 1 } }]);
      const left = await asOwner(stage, team.name, (query) =>
        query(`SELECT id FROM capture.agentenv_human_baseline_sessions
               UNION ALL SELECT session_id FROM capture.agentenv_human_baseline_consent_events`),
      );
      expect(left).toEqual([{ id: renewed }, { id: renewed }, { id: renewed }]);
    });

    it('refuses a limit that makes no sense, and changes nothing', async () => {
      const before = await team.api.call('GET', '/v1/retention');
      for (const change of [{ keep: 0 }, { keep: -1 }, { keep: '30' }, { keep: 1e15 }, { class: 'audit' }]) {
        const { status } = await team.api.request('PUT', '/v1/retention', {
          class: 'rows',
          keep: DAY,
          ...change,
        });
        expect([change, status]).toEqual([change, 400]);
      }
      expect(await team.api.call('GET', '/v1/retention')).toEqual(before);
    });
  });
}
