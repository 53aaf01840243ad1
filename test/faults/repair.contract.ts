import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { newTeam, type Team } from '../controls/stage';
import { DIARY, type Mode, row, WORK } from '../promises/scene';
import { eventually, filesUnder } from '../support';
import { holdDeliveries } from './traps';

/** What a directory sink does when its drive is away, or its objects are damaged. */
export function describeRepair(mode: Mode) {
  let team: Team;
  let target: string;
  const receipts = () => team.api.call('GET', '/v1/receipts');
  const repair = (body = {}) => team.api.call('POST', '/v1/receipts/repair', body);
  const verify = () => team.api.call('POST', '/v1/receipts/verify', {});
  const exportRun = (run: string) => team.api.request('POST', `/v1/runs/${run}/exports`, { sink: 'archive' });
  const copiesOf = async (kind: string, target: string) =>
    (await team.api.call('POST', '/v1/erasures', { kind, target })).copies
      .map(({ location }) => location)
      .sort();
  const replay = async () =>
    expect(
      await mode.deployment.operator.request(
        'POST',
        '/v1/receipts/replay',
        {},
        { 'weir-workspace': team.name },
      ),
    ).toMatchObject({ status: 200 });
  async function begin(...rows: object[]) {
    team = await newTeam(mode);
    target = team.target('archive');
    await team.post(...rows);
    await team.addSink();
    await team.export();
  }

  describe('a drive that is away', () => {
    beforeEach(() => begin(row(WORK, 'first')));

    it('is waited for by status, exports, backfills, runs and repairs, and the sink goes on by itself', async () => {
      renameSync(target, `${target}.away`);
      const away = { code: 'target-away', reason: expect.stringContaining('--new-folder') };
      expect(await team.status()).toMatchObject({ state: 'waiting', backlog: 0, waiting: away });
      expect(await team.weir.run('export')).toMatchObject({
        status: 1,
        stderr: expect.stringContaining('not there'),
      });
      expect((await team.api.request('POST', '/v1/sinks', { name: 'second', target })).body.code).toBe(
        away.code,
      );
      expect(existsSync(target)).toBe(false);

      // As the disk of another Weir would be.
      mkdirSync(join(target, '.weir-unfinished'), { recursive: true });
      await team.post(row(WORK, 'second'));
      expect((await team.api.call('POST', '/v1/exports')).failed).toMatchObject([away]);
      expect((await team.backfill()).failed).toMatchObject([away]);
      expect((await repair()).failed).toMatchObject([away]);
      expect((await exportRun(await team.finishedRun())).body.code).toBe(away.code);
      expect(await verify()).toMatchObject({ checked: 0, skipped: [{ receipts: 1, because: 'away' }] });
      expect(readdirSync(target, { recursive: true })).toEqual(['.weir-unfinished']);

      rmSync(target, { recursive: true });
      renameSync(`${target}.away`, target);
      await team.caughtUp();
      expect(team.texts().filter(Boolean)).toEqual(['first', 'second']);
    });

    it('is not mistaken for objects that were moved on, nor for a copy without empty folders', async () => {
      renameSync(join(target, 'rows'), `${target}.moved`);
      await team.post(row(WORK, 'second'));
      await team.export();
      rmSync(join(target, '.weir-sinks'), { recursive: true });
      await team.post(row(WORK, 'third'));
      await team.export();
      expect(team.texts()).toEqual(['second', 'third']);
    });

    it('is given up when the user says so, and not taken back once it is behind', async () => {
      cpSync(target, `${target}.old`, { recursive: true });
      rmSync(target, { recursive: true });
      expect(await team.weir.json('receipts', 'repair', 'archive', '--new-folder')).toMatchObject({
        rows: 1,
      });
      await team.post(row(WORK, 'second'));
      await team.caughtUp();
      await team.expectExactly(['first', 'second']);
      rmSync(target, { recursive: true });
      renameSync(`${target}.old`, target);
      expect(await team.status()).toMatchObject({ state: 'waiting' });
    });
  });

  describe('a repair', () => {
    it('is fenced, survives a crash, and leaves what it left out to a backfill', async () => {
      await begin(row(WORK, 'work'), row(DIARY, 'diary'));
      const [first] = await receipts();
      rmSync(join(target, first.location));
      const writing = holdDeliveries(target, 'writing');
      const cutShort = repair().catch(() => undefined);
      await writing.reached();
      await team.restrict(DIARY);
      rmSync(`${target}.held`);
      const published = holdDeliveries(target, 'published');
      writing.release();
      // The first try ends at the fence, and clears up.
      await published.reached();
      expect(team.texts()).toEqual([]);
      rmSync(`${target}.held`);
      const again = holdDeliveries(target, 'writing');
      published.release();
      await again.reached();
      const last = holdDeliveries(target, 'published');
      again.release();
      await eventually(() => expect(team.texts()).toEqual(['work']));
      await mode.crash('exporter', async () => last.release());
      await cutShort;

      const repaired = { replaces: first.exportId, withheld: 1, gone: 0 };
      await eventually(async () => expect((await repair()).failed).toEqual([]));
      expect(await receipts()).toMatchObject([{ rows: 1, withheld: 1, repaired }]);
      await team.expectExactly(['work']);
      await team.lift(DIARY);
      await team.backfill();
      await replay();
      await team.expectExactly(['work', 'diary']);
      expect(await copiesOf('directory', DIARY)).toEqual([expect.stringContaining('backfill')]);
    });

    it("keeps a changed object, which is then among an erasure's copies", async () => {
      await begin(row(WORK, 'work'), row(DIARY, 'diary'));
      const [{ location }] = await receipts();
      const changed = `${readFileSync(join(target, location))}a note\n`;
      writeFileSync(join(target, location), changed);
      await team.restrict(DIARY);
      expect((await team.weir.run('receipts', 'verify')).stderr).toContain('"weir receipts repair archive"');
      const { status, stdout } = await team.weir.run('receipts', 'repair');
      const keptAt = /kept as (\S+)\.$/m.exec(stdout)![1];
      expect([status, readFileSync(join(target, keptAt), 'utf8'), team.texts()]).toEqual([
        0,
        changed,
        ['work'],
      ]);
      expect(await copiesOf('directory', DIARY)).toEqual([keptAt]);
      expect(await copiesOf('directory', WORK)).toEqual([keptAt, location]);
    });

    it('copies nothing into the target through a link, and says what a paused sink still needs', async () => {
      await begin(row(WORK, 'work'));
      const [{ location }] = await receipts();
      writeFileSync(`${target}.secret`, 'not for the target');
      rmSync(join(target, location));
      symlinkSync(`${target}.secret`, join(target, location));
      await team.pause();
      expect((await repair()).failed[0].reason).toContain('and then "weir receipts repair archive"');
      await team.api.call('POST', '/v1/sinks/archive/resume', {});
      const [{ keptAt }] = (await repair()).setAside;
      expect(lstatSync(join(target, keptAt)).isSymbolicLink()).toBe(true);
      await team.expectExactly(['work']);
    });

    it('writes a run as it was, and ends the receipt of one that is withheld or erased', async () => {
      await begin(row(WORK, 'work'));
      await team.pause();
      const growing = await team.openRun();
      const [withheld, erased] = [await team.finishedRun({ cwd: DIARY }), await team.finishedRun()];
      const first = (await exportRun(growing.id)).body;
      for (const run of [withheld, erased]) await exportRun(run);
      await team.step(growing, 'second');
      await team.restrict(DIARY);
      await copiesOf('run', erased);
      rmSync(join(target, 'runs'), { recursive: true });

      expect((await repair()).receipts).toMatchObject([
        first,
        { run: withheld, rows: 0, repaired: { withheld: 6, gone: 0 } },
        { run: erased, rows: 0, repaired: { withheld: 0, gone: 6 } },
      ]);
      expect(filesUnder(join(target, 'runs'))).toEqual([join(target, first.location)]);
      expect(await verify()).toEqual({ checked: 2, failed: [] });
      await team.lift(DIARY);
      const { location } = (await exportRun(withheld)).body;
      await replay();
      expect(await verify()).toEqual({ checked: 3, failed: [] });
      expect(await copiesOf('run', withheld)).toEqual([location]);
    });
  });

  it('says which receipts were not verified, and never "all is in order" then', async () => {
    team = await newTeam(mode);
    const said = async (...sink: string[]) => (await team.weir.run('receipts', 'verify', ...sink)).stdout;
    expect(await said()).toBe('Checked 0 receipts: there are none to read back.\n');
    await team.post(row(WORK, 'first'));
    const [{ id }] = [await team.addSink(), await team.addSink({}, 'other')];
    await team.export();
    await team.api.call('DELETE', '/v1/sinks/archive');
    expect(await said()).toMatch(
      RegExp(`^Checked 1 receipt of 2: no fault in those.\nNot checked: .*removed.*${id}`),
    );
    rmSync(join(team.target('archive'), 'rows'), { recursive: true });
    expect(await said(id)).toBe('Checked 1 receipt: 1 fault.\n');
  });
}
