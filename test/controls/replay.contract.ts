import { TABLES } from '@weir/shared/contracts/controls';
import { WORKSPACE_HEADER } from '@weir/shared/contracts/routes';
import { DIARY, row, WORK } from '../promises/scene';
import { Command } from '../support';
import { asOwner, newTeam, type Stage, type Team } from './stage';

const DERIVED = TABLES.filter(({ isDerived }) => isDerived).map(({ name }) => name);

async function answersOf(team: Team) {
  const runs = (await team.runIds()).map((id) => `/v1/runs/${id}?includeLocalOnly=true`);
  const paths = ['/v1/runs', ...runs, '/v1/receipts', '/v1/status', '/v1/sinks/archive/backfill'];
  return [await team.rowsText(), ...(await Promise.all(paths.map((path) => team.api.call('GET', path))))];
}

export function describeReplay(stage: Stage) {
  describe('replay', () => {
    it('rebuilds emptied tables to the same answers, and brings back nothing erased or expired', async () => {
      const team = await newTeam(stage);
      await team.addSink();
      await team.addSink({}, 'removed');
      await team.restrict(DIARY);
      await team.post(row(WORK, 'sent'), row(DIARY, 'withheld'), row(DIARY, 'erased', { session: 'secret' }));
      const [expired, erased, pinned] = [
        await team.finishedRun(),
        await team.finishedRun(),
        await team.finishedRun(),
      ];
      const open = await team.openRun();
      await team.api.call('POST', `/v1/runs/${pinned}/pin`);
      await team.export();
      const receipt = await team.api.call('POST', `/v1/runs/${pinned}/exports`, { sink: 'archive' });
      await team.api.call('DELETE', '/v1/sinks/removed');
      await team.weir.json('erase', '--run', erased, '--yes');
      await team.weir.json('erase', '--session', 'secret', '--yes');
      await team.sweep(366);
      await team.lift(DIARY);
      await team.export();
      await team.pause();
      const before = await answersOf(team);

      await asOwner(stage, team.name, async (query) => {
        for (const table of DERIVED)
          await query(`DELETE FROM ${table} WHERE workspace_id = tenancy.tenant()`);
      });
      expect([await team.runIds(), await team.api.call('GET', '/v1/receipts')]).toEqual([[], []]);
      const { operator, dir } = stage.deployment;
      const weir = new Command({ HOME: dir, WEIR_URL: operator.url, WEIR_TOKEN: operator.token }, dir);
      const { rebuilt } = await weir.json('replay', '--workspace', team.name);

      expect(DERIVED.filter((table) => !(rebuilt[table] > 0))).toEqual([]);
      expect(await answersOf(team)).toEqual(before);
      expect(await team.runIds()).toEqual([pinned, open.id].sort());
      expect(await team.rowsText()).not.toMatch(new RegExp(`${expired}|${erased}|erased`));

      await team.resume();
      expect(await team.api.call('POST', `/v1/runs/${pinned}/exports`, { sink: 'archive' })).toEqual(receipt);
      await team.backfill();
      await team.export();
      expect(team.texts().filter(Boolean).sort()).toEqual(['sent', 'withheld']);

      // The backfill's event must undo what an earlier one, replayed with it, left for a backfill.
      const backfilled = await answersOf(team);
      await weir.json('replay', '--workspace', team.name);
      expect(await answersOf(team)).toEqual(backfilled);
    });

    it('loses and repeats nothing while steps arrive and a sink delivers', async () => {
      const team = await newTeam(stage);
      await team.addSink();
      const run = await team.openRun();
      const replay = (path: string) =>
        stage.deployment.operator.request('POST', path, {}, { [WORKSPACE_HEADER]: team.name });
      const texts = ['a', 'b', 'c', 'd', 'e'];
      for (const text of texts) {
        await team.post(row(WORK, text));
        const [, ...replies] = await Promise.all([
          team.export(),
          replay('/v1/runs/replay'),
          team.step(run, text),
          replay('/v1/receipts/replay'),
        ]);
        expect(replies.map(({ status }) => status)).toEqual([200, 200, 200]);
      }
      await team.export();
      expect(team.texts().filter(Boolean).sort()).toEqual(texts);
      expect((await team.api.call('GET', `/v1/runs/${run.id}`)).steps).toBe(1 + texts.length);
      expect((await team.api.call('POST', '/v1/receipts/verify', {})).failed).toEqual([]);
    });
  });
}
