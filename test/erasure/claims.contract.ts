import { setTimeout as sleep } from 'node:timers/promises';
import { newTeam, type Stage } from '../controls/stage';
import { DIARY, row, WORK } from '../promises/scene';
import { Api, Command, Embedded } from '../support';
import { onTerminal } from '../terminal/terminal.fixture';

const DAY = 86_400;
const idsOf = (deliveries: { exportId: string }[] = []) => deliveries.map(({ exportId }) => exportId).sort();

export function describeErasureClaims(stage: Stage) {
  async function newWorkspace() {
    const team = await newTeam(stage);
    const { api } = team;
    const receipts = () => api.call('GET', '/v1/receipts');
    return {
      ...team,
      receipts,
      preview: (kind: string, target: string) =>
        api.call('GET', `/v1/erasures/preview?${new URLSearchParams({ kind, target })}`),
      erase: (kind: string, target: string, previewId?: string) =>
        api.request('POST', '/v1/erasures', { kind, target, previewId }),
      rows: async () => (await api.call('GET', '/v1/status')).rows,
      async token(role: string, actor: string) {
        const { id, token } = await api.call('POST', '/v1/tokens', { role, actor });
        return Object.assign(new Api(api.url, token), { id });
      },
      /** Gives the export ids of just what `write` adds. */
      async delivered(write: () => Promise<unknown>) {
        const before = idsOf(await receipts());
        await write();
        await team.export();
        return idsOf(await receipts()).filter((id) => !before.includes(id));
      },
    };
  }

  describe('16. an erasure says only what it checked', () => {
    it('lists the copies of rows that have expired, and no others', async () => {
      const team = await newWorkspace();
      const ada = await team.token('ingest', 'ada');
      await team.restrict(DIARY);
      await team.addSink({ flushSeconds: 3600 });
      const hers = await team.delivered(() => ada.postRows([row(WORK, 'a', { session: 'hers' })]));
      await team.delivered(() =>
        team.post(row('/srv', 'b', { session: 'other' }), row(DIARY, 'c', { session: 'other' })),
      );
      await team.keep('rows', DAY);
      expect((await team.sweep(2)).expired).toMatchObject({ rows: 3 });

      const listed = async (kind: string, target: string) => {
        const { copies, possibleCopies } = await team.preview(kind, target);
        return [idsOf(copies), idsOf(possibleCopies)];
      };
      expect(hers).toHaveLength(1);
      expect(await listed('session', 'HERS')).toEqual([hers, []]);
      expect(await listed('actor', 'ada')).toEqual([hers, []]);
      expect(await listed('directory', WORK)).toEqual([[], hers]);
      expect(await listed('directory', '/elsewhere')).toEqual([[], []]);
      expect((await team.weir.run('erase', '--session', 'unknown', '--dry-run')).stdout).toContain(
        'No sink has',
      );

      const { stdout, stderr } = await team.weir.run('erase', '--session', 'hers', '--yes');
      expect(stdout).toContain((await team.receipts())[0].location);
      expect(stdout + stderr).not.toMatch(/No sink has|Nothing was found/);
      // Its directories went with the session, so it can no longer be told from any other.
      expect(await listed('directory', '/elsewhere')).toEqual([[], hers]);
      expect(await listed('actor', 'ada')).toEqual([hers, []]);
    });

    it('lists the copies of rows that another erasure took, but no delivery that came after it', async () => {
      const team = await newWorkspace();
      await team.addSink({ flushSeconds: 3600 });
      const first = await team.delivered(() => team.post(row(DIARY, 'sent')));
      await team.pause();
      await team.post(row(DIARY, 'never sent'), row(WORK, 'kept', { session: 'kept' }));
      await team.erase('directory', DIARY);
      await team.delivered(team.resume);

      for (const [kind, target] of [
        ['session', 'session'],
        ['directory', DIARY],
      ]) {
        const { erased, copies, possibleCopies } = await team.preview(kind, target);
        expect([erased, idsOf(copies), possibleCopies]).toEqual([{ rows: 0 }, first, undefined]);
      }
    });

    it('frees the size quota of a run that expires or is erased, and still lists its copies', async () => {
      const team = await newWorkspace();
      const stored = async () => (await team.api.call('GET', '/v1/quotas')).storedBytes;
      await team.addSink({ flushSeconds: 3600, paused: true });
      await team.post(row(WORK, 'kept'));
      const ofOneRow = await stored();
      await team.delivered(team.resume);
      let run = '';
      const holders = await team.delivered(async () => {
        run = await team.finishedRun();
        await team.api.call('POST', `/v1/runs/${run}/exports`, { sink: 'archive' });
      });
      await team.keep('protocol_run', DAY);
      expect((await team.sweep(2)).expired).toMatchObject({ protocol_run: 1 });
      expect(await stored()).toBe(ofOneRow);
      expect(idsOf((await team.preview('run', run)).copies)).toEqual(holders);
      expect(idsOf((await team.preview('actor', 'admin')).copies)).toEqual(idsOf(await team.receipts()));

      const { id } = await team.openRun();
      expect(await stored()).toBeGreaterThan(ofOneRow);
      await team.erase('run', id);
      expect(await stored()).toBe(ofOneRow);
    });

    it('names the request that a webhook got, and no file', async () => {
      const team = await newWorkspace();
      const target = `${stage.origin}/hook/${team.name}`;
      await team.api.call('POST', '/v1/sinks', { name: 'hook', target });
      const [exportId] = await team.delivered(() => team.post(row(WORK, 'a')));
      const sent = stage.received.findLast(({ url }) => url.endsWith(team.name))!;
      expect(sent.headers['idempotency-key']).toBe(exportId);

      const { stdout } = await team.weir.run('erase', '--session', 'session', '--yes');
      const records = await team.api.call('GET', '/v1/erasures');
      expect(stdout).toMatch(new RegExp(`hook: the request to ${target} .* Idempotency-Key ${exportId}`));
      expect(records).toMatchObject([{ copies: [{ kind: 'webhook', location: target, exportId }] }]);
      expect(stdout + JSON.stringify(records)).not.toContain('.jsonl');
    });

    it("revokes an actor's tokens and sign-ins, but not the last admin's unless the operator asks", async () => {
      const team = await newWorkspace();
      const [ada, bob] = [await team.token('admin', 'ada'), await team.token('read', 'bob')];
      const code = new Api(ada.url, (await ada.call('POST', '/v1/sign-ins')).code);
      const signIn = new Api(ada.url, (await code.call('POST', '/v1/sign-ins/redeem')).token);
      const statuses = (...apis: Api[]) =>
        Promise.all(apis.map(async (api) => (await api.request('GET', '/v1/status')).status));

      const { revoked } = await team.preview('actor', 'ada');
      expect(revoked).toMatchObject([{ id: ada.id, role: 'admin' }, { isSignIn: true }]);
      expect(await statuses(ada, signIn)).toEqual([200, 200]);
      expect((await team.weir.run('erase', '--actor', 'ada', '--yes')).stdout).toContain(
        `revoked:\n  ${ada.id} (admin)`,
      );
      expect(await statuses(ada, signIn, bob)).toEqual([401, 401, 200]);
      expect(await team.api.call('GET', '/v1/erasures')).toMatchObject([{ revoked }]);
      const live = (await team.api.call('GET', '/v1/tokens')).filter(({ revokedAt }) => !revokedAt);
      expect(live.map(({ actor }) => actor)).toEqual(['admin', 'bob']);

      expect(await team.preview('actor', 'admin')).toMatchObject({ leavesNoAdmin: true });
      expect((await team.erase('actor', 'admin')).body).toMatchObject({ code: 'last-admin-token' });
      expect(await statuses(team.api)).toEqual([200]);
      const request = { kind: 'actor', target: 'admin' };
      const { body } = await stage.deployment.operator.request('POST', '/v1/erasures', request, {
        'weir-workspace': team.name,
      });
      expect([body.leavesNoAdmin, await statuses(team.api)]).toEqual([true, [401]]);
    });

    it('erases nothing when rows have come since the preview, and names the open directory that it leaves', async () => {
      const team = await newWorkspace();
      await team.restrict(`${DIARY}/open`, 'full');
      await team.restrict(WORK, 'full');
      await team.post(row(DIARY, 'a'), row(`${DIARY}/open`, 'left', { session: 'open' }));
      const stale = await team.preview('directory', DIARY);
      await team.post(row(DIARY, 'b'));
      expect(await team.erase('directory', DIARY, stale.previewId)).toMatchObject({
        status: 409,
        body: { code: 'preview-changed' },
      });

      const { previewId, ...shown } = await team.preview('directory', DIARY);
      const expected = { erased: { rows: 2 }, openDirectories: [`${DIARY}/open`] };
      expect(shown).toMatchObject(expected);
      expect((await team.erase('session', 'open', previewId)).status).toBe(409);
      expect([await team.rows(), await team.api.call('GET', '/v1/erasures')]).toEqual([3, []]);
      await team.post(row(WORK, 'unrelated', { session: 'other' }));
      expect((await team.erase('directory', DIARY, previewId)).body).toMatchObject(expected);
      // As after a lost reply.
      await team.post(row(DIARY, 'new work'));
      expect((await team.erase('directory', DIARY, previewId)).body).toMatchObject(expected);
      expect(await team.api.call('GET', '/v1/erasures')).toMatchObject([expected]);
      expect(await team.rows()).toBe(3);
    });

    it.each([
      ['directory', DIARY, 1],
      ['session', 'session', 0],
    ])('keeps to the confirmed preview of a %s while rows are being posted', async (kind, target, left) => {
      const team = await newWorkspace();
      await team.post(row(DIARY, 'shown'));
      for (let [delayMs, posted] = [0, 1]; ; delayMs += 15) {
        const { previewId, erased } = await team.preview(kind, target);
        const erasing = team.erase(kind, target, previewId);
        await sleep(delayMs);
        posted += (await team.post(row(DIARY, 'late'))).rows;
        const { status, body } = await erasing;
        expect(await team.rows()).toBe(status === 200 ? left : posted);
        if (status === 200) return expect(body.erased).toEqual(erased);
      }
    });

    it('asks again on a terminal, and in the end offers to erase a session that keeps growing', async () => {
      const team = await newWorkspace();
      await team.post(row(WORK, 'a'), row(WORK, 'b'));
      const terminal = onTerminal(team.weir, ['erase', '--session', 'session'], { cols: 200 });
      for (const question of [
        /erase 2 rows[^]*Erase the/,
        /Nothing was erased[^]*erase 3 rows[^]*Erase the/,
        /erase 4 rows[^]*whatever more/,
      ]) {
        await terminal.shows(question);
        await team.post(row(WORK, 'more'));
        terminal.press('y\r');
      }
      expect(await terminal.ended).toMatchObject({
        status: 0,
        bytes: expect.stringContaining('Erased 5 rows.'),
      });
    });

    it("never takes a path for the admin's own home without a word", async () => {
      const { weir, api } = await newWorkspace();
      for (const args of [
        ['policy', 'set', '~/x', 'ignore'],
        ['policy', 'unset', '~/x'],
        ['erase', '--yes', '--dir', '~/x'],
        ['sink', 'add', 'out', 'out', '--only', '~/x'],
        ['sink', 'add', 'out', '~/x'],
        ['rows', '--dir', '~/x'],
      ]) {
        expect(await weir.run(...args)).toMatchObject({
          status: 2,
          stderr: expect.stringMatching(/"~\/x".* Write /),
        });
      }
      expect([await api.call('GET', '/v1/sinks'), await api.call('GET', '/v1/erasures')]).toEqual([[], []]);
      expect((await weir.run('policy', 'set', 'x', 'ignore')).stderr).toContain(
        `${weir.cwd}/x is a path of your own`,
      );
      expect((await weir.run('policy', 'set', DIARY, 'ignore')).stderr).toBe('');

      const { deployment } = stage;
      if (!(deployment instanceof Embedded)) return;
      const own = new Command({ ...weir.env, ...deployment.laptop.env }, weir.cwd);
      expect(await own.json('policy', 'set', '~/y', 'ignore')).toMatchObject({
        target: deployment.laptop.path('y'),
      });
    });

    it('leaves a workspace open and whole when rows have come since its preview', async () => {
      const team = await newWorkspace();
      const { operator } = stage.deployment;
      const preview = async () =>
        (await operator.call('GET', `/v1/workspaces/${team.name}/erasure`)).previewId;
      const erase = (previewId: string) =>
        operator.request('DELETE', `/v1/workspaces/${team.name}?previewId=${previewId}`);
      const stale = await preview();
      await team.post(row(WORK, 'a'));
      expect((await erase(stale)).body).toMatchObject({ code: 'preview-changed' });
      await team.post(row(WORK, 'b'));
      expect((await erase(await preview())).body).toMatchObject({ erased: { rows: 2 } });
    });
  });
}
