import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import type { Mode } from '../promises/scene';
import { Api, deliveredText } from '../support';
import { codexThread } from './conversation.fixture';
import { type Class, Space } from './space.fixture';

const [SHOP, DIARY, TAXES] = ['/home/ada/shop', '/home/ada/diary', '/home/ada/taxes'];

/** What users see of held sessions and do about them, in both modes. A row that a test releases is marked `full`. */
export function releaseContract(mode: Mode) {
  let space: Space;
  beforeEach(async () => {
    space = new Space(await mode.deployment.tenant());
    await space.rule(DIARY, 'local-only');
  });

  const say = (session: string, expected: Class, more = {}) =>
    space.row(expected, SHOP, { session, ...more });
  const read = (session: string, directory = DIARY) =>
    say(session, 'local-only', { paths: [`${directory}/notes.md`] });
  const post = (...rows: object[]) => space.api.postRows(rows);
  const weir = (...words: string[]) => space.tenant.weir.run(...words);
  const preview = (id: string) => space.api.call('GET', `/v1/sessions/${id}/release`);
  const confirm = ({ session, ticket }, api = space.api) =>
    api.request('POST', `/v1/sessions/${session}/release`, { ticket });
  const heldSessions = async () => (await space.api.call('GET', '/v1/status/held')).sessions;
  const releases = () => space.api.call('GET', '/v1/audit?type=session-released');
  const addSink = (name: string, more = {}) =>
    space.api.call('POST', '/v1/sinks', { name, target: space.tenant.target(name), ...more });
  const marksAt = (sink: string) =>
    (deliveredText(space.tenant.target(sink)).match(/mark-[\w-]+/g) ?? []).sort();
  const summaryOfUnread = (session: string) => ({
    source: 'claude-code',
    session,
    data: { type: 'summary', summary: space.mark('full'), leafUuid: randomUUID() },
  });

  describe('a held session', () => {
    it('is counted, listed, released and backfilled by the commands', async () => {
      await post(say('first-one', 'full'), read('first-one'), say('first-one', 'full'), say('open', 'full'));
      await addSink('archive', { paused: true });
      const advice = /1 session is held\. .*weir sessions --held.*weir policy release/;
      expect((await weir('sink', 'preview')).stdout).toMatch(advice);
      expect((await space.export('archive')).held).toEqual({ sessions: 1, features: {} });
      expect((await weir('status')).stdout).toMatch(advice);
      const listed = (await weir('sessions', '--held')).stdout;
      expect(listed).toMatch(
        /^first-one .*\n {2}1 held row:\n.*saw something private \(\/home\/ada\/diary\/notes.md\)/,
      );
      expect(listed).not.toContain('open');

      await space.api.call('POST', '/v1/sinks/archive/resume');
      const unasked = await weir('policy', 'release', '--session', 'first');
      expect(unasked).toMatchObject({ status: 2, stderr: expect.stringContaining('--yes') });
      expect(await heldSessions()).toBe(1);
      const released = await weir('policy', 'release', '--session', 'first', '--yes', '--json');
      expect(JSON.parse(released.stdout)).toMatchObject({
        session: 'first-one',
        rows: 1,
        staying: { 'touched-path': 1 },
        backfills: [{ sink: 'archive', sent: 1, left: 0 }],
      });
      expect(marksAt('archive')).toEqual(space.marksOf('full'));
      expect((await weir('status')).stdout).not.toContain('is held');
      await space.expectMarksKept();
    });

    it('gives the command for a sink that cannot take the rows now', async () => {
      await post(read('one'), say('one', 'full'));
      await space.export(await space.addPausedSink());
      const { status, stderr } = await weir('policy', 'release', '--session', 'one', '--yes');
      expect([status, marksAt('sink0')]).toEqual([0, []]);
      expect(stderr).toContain('weir sink backfill sink0 --session one');
    });

    it('is no longer counted once its rule is lifted', async () => {
      await post(read('one'), say('one', 'full'));
      await space.ship();
      expect(await heldSessions()).toBe(1);
      await space.unset(DIARY);
      expect(await heldSessions()).toBe(0);
    });

    it('shows a reader only how many there are, and an admin no hidden text', async () => {
      await post(read('one'), say('one', 'local-only'));
      const { token } = await space.api.call('POST', '/v1/tokens', { role: 'read', actor: 'bob' });
      const reader = new Api(mode.deployment.operator.url, token);
      expect(await reader.call('GET', '/v1/status/held')).toEqual({ sessions: 1, features: {} });
      for (const path of ['/v1/sessions?held=true', '/v1/sessions/one/release'])
        expect((await reader.request('GET', path)).status).toBe(403);
      expect((await confirm(await preview('one'), reader)).status).toBe(403);

      const list = async (more = '') =>
        (await space.api.call('GET', `/v1/sessions?held=true${more}`)).sessions;
      expect(await list()).toMatchObject([
        { session: 'one', title: null, cwd: null, rows: 0, held: { rows: 1 } },
      ]);
      expect([await list('&grep=mark'), await list(`&dir=${TAXES}`)]).toEqual([[], []]);
      expect(await list('&grep=mark&includeLocalOnly=true')).toHaveLength(1);
    });

    it('names the feature of a client that holds it, and its switch', async () => {
      const [earlier, later] = [codexThread(DIARY), codexThread(SHOP)];
      const memory = later.message(
        'developer',
        '## Memory\n\n========= MEMORY_SUMMARY BEGINS =========\nA day',
      );
      const rows = (session: string, cwd: string, lines: object[]) =>
        lines.map((data) => ({ source: 'codex', session, cwd, data }));
      await post(...rows(earlier.id, DIARY, earlier.start()));
      await post(...rows(later.id, SHOP, [...later.start(), memory, later.say('Hello')]));
      expect((await weir('status')).stdout).toMatch(/held through Codex's memories.*memories = false/);
    });

    it('is not called private when Weir only lacks the session that it draws on', async () => {
      await space.unset(DIARY);
      await post(summaryOfUnread('one'));
      await addSink('archive', { paused: true });
      const outputs = await Promise.all(
        [['rows'], ['sessions'], ['usage'], ['sink', 'preview']].map((words) => weir(...words)),
      );
      for (const { stdout, stderr } of outputs) {
        expect(stdout + stderr).toContain('weir policy release');
        expect(stdout + stderr).not.toContain('private');
      }
      await confirm(await preview('one'));
      expect((await space.ship()).marks).toEqual(space.marksOf('full'));
    });

    it('is not counted while there are no verdicts, and status still answers', async () => {
      const cwd = `${mode.deployment.dir}/${space.tenant.name}`;
      mkdirSync(cwd);
      await post(read('one'), space.row('local-only', cwd, { session: 'one' }));
      const { restore } = await mode.breakVerdicts(cwd);
      try {
        const { status, stdout } = await weir('status', '--json');
        expect([status, JSON.parse(stdout).rows]).toEqual([0, 2]);
        const isEmbedded = mode.deployment.mode === 'embedded';
        expect(JSON.parse(stdout).held).toEqual(
          isEmbedded ? { sessions: 0, features: {}, isPartial: true } : null,
        );
      } finally {
        await restore();
      }
    });
  });

  describe('a release', () => {
    it('lets go no row that was recorded after its preview', async () => {
      await post(read('one'), say('one', 'full'));
      const shown = await preview('one');
      await post(say('one', 'local-only'));
      expect((await confirm(shown)).body).toEqual({ rows: 1, sessions: 1 });
      await post(say('one', 'local-only'));
      await space.expectMarksKept();
      expect(await preview('one')).toMatchObject({ rows: 2 });
    });

    it.each(['before', 'after'])('waives no rule that is set %s it is confirmed', async (when) => {
      await post(read('one'), say('one', 'full'), read('one', TAXES), say('one', 'local-only'));
      const shown = await preview('one');
      if (when === 'before') await space.rule(TAXES, 'local-only');
      await confirm(shown);
      if (when === 'after') await space.rule(TAXES, 'local-only');
      await space.expectMarksKept();
    });

    it('does not outlast its rule being lifted and set again', async () => {
      await post(say('one', 'full'), read('one'), say('one', 'local-only'));
      await confirm(await preview('one'));
      await space.unset(DIARY);
      await space.rule(DIARY, 'local-only');
      await space.expectMarksKept();
    });

    it('covers all that descends from the session, and neither its origin nor its title', async () => {
      const title = { type: 'ai-title', aiTitle: space.mark('local-only') };
      await post(read('root'), say('root', 'local-only'));
      await post(say('child', 'full', { origins: ['root'] }), {
        source: 'claude-code',
        session: 'child',
        data: title,
      });
      await post(say('grandchild', 'full', { origins: ['child'] }));
      const shown = await preview('child');
      expect(shown.sessions.map(({ session }) => session)).toEqual(['child', 'grandchild']);
      await confirm(shown);
      await space.expectMarksKept();
    });

    it('does not widen a sink', async () => {
      await post(read('one'), say('one', 'local-only'), space.row('full', TAXES, { session: 'other' }));
      expect((await space.ship({ only: [TAXES] })).preview.held).toBeUndefined();
      await confirm(await preview('one'));
      expect((await space.ship({ only: [TAXES] })).marks).toEqual(space.marksOf('full'));
    });

    it('takes a whole id before a longer one, and refuses a start that several have', async () => {
      await post(say('ab', 'full'), say('abc', 'full'));
      expect((await preview('ab')).session).toBe('ab');
      const refusal = async (id: string) =>
        (await space.api.request('GET', `/v1/sessions/${id}/release`)).body.code;
      expect([await refusal('a'), await refusal('b')]).toEqual(['session-ambiguous', 'session-not-found']);
    });

    it('refuses the ticket of another session or workspace, or one that is made up', async () => {
      await post(
        say('one', 'full'),
        read('one'),
        say('one', 'local-only'),
        read('two'),
        say('two', 'local-only'),
      );
      const { api } = await mode.deployment.tenant();
      await api.postRows([{ session: 'one', data: 1 }]);
      const foreign = await api.call('GET', '/v1/sessions/one/release');
      for (const { ticket } of [await preview('two'), foreign, { ticket: 'x' }])
        expect((await confirm({ session: 'one', ticket })).body.code).toBe('invalid-ticket');
      await space.expectMarksKept();
    });

    it('is audited once, under a name that goes with the session', async () => {
      const session = randomUUID();
      await post(read(session), say(session, 'full'));
      const shown = await preview(session);
      expect([(await confirm(shown)).status, (await confirm(shown)).status]).toEqual([200, 200]);
      const details = { session, rows: 1, sessions: 1 };
      expect((await releases()).map((entry) => [entry.actor, entry.details])).toEqual([['admin', details]]);
      await space.api.call('POST', '/v1/erasures', { kind: 'session', target: session });
      expect((await releases())[0].details).toEqual({ ...details, session: null });
    });
  });

  describe('erasing a directory', () => {
    it('names the sessions that saw it, released or not, and keeps no name in its record', async () => {
      await space.rule(TAXES, 'local-only');
      for (const session of ['saw-it', 'was-released'])
        await post(
          say(session, 'full'),
          say(session, 'ignore', { paths: [`${DIARY}/a`] }),
          say(session, 'local-only'),
        );
      await post(
        say('saw-it', 'local-only'),
        say('saw-taxes', 'ignore', { paths: [`${TAXES}/a`] }),
        say('saw-taxes', 'local-only'),
      );
      await confirm(await preview('was-released'));

      const { stdout, stderr } = await weir('erase', '--dir', DIARY, '--dry-run');
      expect(stdout + stderr).toMatch(/saw-it: 2 rows\n {2}was-released: 1 row\n"weir erase --session ID"/);
      const erase = (target: string) => space.api.call('POST', '/v1/erasures', { kind: 'directory', target });
      expect((await erase(DIARY)).afterPrivate).toEqual([
        { session: 'saw-it', rows: 2 },
        { session: 'was-released', rows: 1 },
      ]);
      expect((await erase(TAXES)).afterPrivate).toEqual([{ session: 'saw-taxes', rows: 1 }]);
      expect((await weir('sessions', '--held')).stdout).toContain('saw something private (since erased)');
      expect((await space.api.request('GET', '/v1/erasures')).text).not.toMatch(/saw-|After|afterPrivate/);
      await space.expectMarksKept();
    });
  });
}
