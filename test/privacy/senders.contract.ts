import { randomUUID } from 'node:crypto';
import { fuzz, type Random } from '../fuzz/fuzz.fixture';
import { type Lab, newLab, step } from '../runs/recording.fixture';
import { type Api, claudeSession, codexSession, deliveredRows, type Deployment } from '../support';

const [WORK, DIARY, VAULT, ELSEWHERE] = ['/work', '/diary', '/vault', '/elsewhere'];
const TIME = '2026-03-01T09:30:00.000Z';
const row = (data: unknown, more = {}) => ({ id: `${data}`, cwd: WORK, data, ...more });
const claude = (session: string, data: object, more = {}) => ({
  source: 'claude-code',
  session,
  type: (data as { type?: string }).type,
  cwd: WORK,
  data,
  ...more,
});
const reply = (session: string, id: string, output_tokens: number) => ({
  type: 'assistant',
  sessionId: session,
  requestId: id,
  timestamp: TIME,
  message: { id, model: 'opus', role: 'assistant', content: [], usage: { input_tokens: 1, output_tokens } },
});

async function newOffice(deployment: Deployment) {
  const lab: Lab = await newLab({ deployment } as never);
  const [ada, bo] = await Promise.all([lab.as('ingest', 'ada'), lab.as('ingest', 'bo')]);
  await lab.restrict(DIARY);
  const rowsOf = async (query: string) =>
    (await lab.api.request('GET', `/v1/rows?${query}`)).text
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  let sinks = 0;
  return {
    ...lab,
    ada,
    bo,
    rowsOf,
    erase: (kind: string, target: string) => lab.api.call('POST', '/v1/erasures', { kind, target }),
    shown: async (actor: string) => (await rowsOf(`actor=${actor}`)).map(({ data }) => data),
    async delivered() {
      const name = `sink${sinks++}`;
      await lab.addSink({}, name);
      await lab.export();
      await lab.api.call('DELETE', `/v1/sinks/${name}`);
      return deliveredRows(lab.target(name));
    },
  };
}

type Office = Awaited<ReturnType<typeof newOffice>>;

/** No sender may hide, erase or displace what another sent. */
export function sendersContract(deployment: () => Deployment) {
  describe('two senders', () => {
    let office: Office;
    let ada: Api, bo: Api;
    beforeEach(async () => void ({ ada, bo } = office = await newOffice(deployment())));

    it.each(['first', 'last'])(
      'are not bound by the erased origin that the %s of them states',
      async (when) => {
        await office.erase('session', 'gone');
        const claim = async () =>
          expect(await bo.postRows([row('claim', { origins: ['gone'] })])).toMatchObject({ ignored: 1 });
        if (when === 'first') await claim();
        await ada.postRows([row('before')]);
        if (when === 'last') await claim();
        expect(await ada.postRows([row('after')])).toMatchObject({ rows: 1 });
        expect(await bo.postRows([row('more')])).toMatchObject({ ignored: 1 });
        const { stdout } = await office.weir.run('rows');
        expect(stdout.match(/(?<="data":")\w+/g)).toEqual(['before', 'after']);
      },
    );

    it("lose only the claimant's rows when an origin is erased later, and those stay erased for both", async () => {
      await bo.postRows([row('claim', { origins: ['parent'] })]);
      await ada.postRows([row('own')]);
      expect((await office.erase('session', 'parent')).erased.rows).toBe(1);
      expect(await ada.postRows([row('claim'), row('later')])).toMatchObject({ rows: 1, ignored: 1 });
      expect(await office.shown('ada')).toEqual(['own', 'later']);
    });

    it('both lose a session that an erasure names, as does anyone who comes later', async () => {
      await ada.postRows([row('one')]);
      await bo.postRows([row('two')]);
      expect((await office.erase('session', 'session')).erased.rows).toBe(2);
      for (const api of [ada, bo, office.api])
        expect(await api.postRows([row('new')])).toMatchObject({ ignored: 1 });
    });

    it('keep other data under one id, and share the same row once, also when they send at once', async () => {
      const sent = (data: string) => [row(data, { id: 'one' }), row('same')];
      const counts = await Promise.all([ada.postRows(sent('hers')), bo.postRows(sent('his'))]);
      expect(counts.map(({ rows }) => rows).sort()).toEqual([1, 2]);
      expect(await ada.postRows(sent('changed'))).toMatchObject({ duplicates: 2 });
      for (const data of ['hers', 'his'])
        expect(await office.api.postRows(sent(data))).toMatchObject({ duplicates: 2 });
      expect((await office.delivered()).map(({ data }) => data).sort()).toEqual(['hers', 'his', 'same']);
    });

    it("find an erased row still erased under the other's token, but its id free for other data", async () => {
      await bo.postRows([row('junk', { id: 'one' }), row('junk', { id: 'two' })]);
      await office.erase('actor', 'bo');
      expect(await ada.postRows([row('junk', { id: 'one' }), row('hers', { id: 'two' })])).toMatchObject({
        rows: 1,
        ignored: 1,
      });
      expect(await office.shown('ada')).toEqual(['hers']);
    });

    it("are held for a fork, a copy or a summary of the other's private session, and refused once it is erased", async () => {
      const [secret, next] = [claudeSession(), claudeSession()];
      const prompt = secret.user(DIARY, 'canary');
      await ada.postRows([claude(secret.id, prompt, { cwd: DIARY })]);
      await ada.postRows([row('read', { session: 'exposed', paths: [`${DIARY}/day`] })]);
      await bo.postRows([
        row('control', { session: 'own' }),
        row('canary', { session: 'fork', origins: ['exposed'] }),
        row('canary', { session: 'copy', paths: [`/home/bo/.claude/projects/diary/${secret.id}.jsonl`] }),
        claude(next.id, next.summary('canary', prompt.uuid)),
      ]);
      expect(await office.shown('bo')).toEqual(['control']);
      await office.erase('session', secret.id);
      const again = [claude(secret.id, prompt), claude(next.id, next.summary('again', prompt.uuid))];
      expect(await bo.postRows(again)).toMatchObject({ ignored: 2 });
    });

    it.each([
      ['the same actor', 'ada'],
      ['another name, from the same machine', 'ada-new'],
    ])('stay held after a private read when a token is replaced by one for %s', async (_, actor) => {
      const { id, user, call, result } = claudeSession();
      const sent = (data: object, more = {}) => claude(id, data, { machine: 'laptop', ...more });
      const paths = [`${DIARY}/day`];
      await ada.postRows([
        sent(user(WORK, 'control')),
        sent(call(WORK, 'read', 'Read', { file_path: paths[0] }), { paths }),
        sent(result(WORK, 'read', 'canary'), { paths }),
      ]);
      await (await office.as('ingest', actor)).postRows([sent(user(WORK, 'canary'))]);
      expect(JSON.stringify(await office.delivered()).match(/control|canary/g)).toEqual(['control']);
      await office.weir.json('policy', 'release', '--session', id, '--yes');
      expect(await office.rowsOf('')).toHaveLength(2);
    });

    it.each(['together', 'apart'])(
      'stay held after a private read that was erased under the other token, and is sent again %s',
      async (how) => {
        const [read, after] = [row('read', { paths: [`${DIARY}/day`] }), row('canary')];
        await ada.postRows([read]);
        await office.erase('directory', DIARY);
        for (const rows of how === 'apart' ? [[read], [after]] : [[read, after]]) await bo.postRows(rows);
        await bo.postRows([row('control', { session: 'other' })]);
        expect(await office.shown('bo')).toEqual(['control']);
        await office.weir.json('policy', 'release', '--session', 'session', '--yes');
        expect((await office.shown('bo')).sort()).toEqual(['canary', 'control']);
      },
    );

    it("list sessions of one id apart, each with its own sender's title", async () => {
      const { id, title, user } = claudeSession();
      await ada.postRows([
        claude(id, user(WORK, 'hello')),
        claude(id, title('Hers')),
        row('note', { session: id }),
      ]);
      await bo.postRows([claude(id, user(WORK, 'hi')), claude(id, title('His'))]);
      const { sessions } = await office.api.call('GET', '/v1/sessions');
      expect(sessions.map((one) => [one.actor, one.source, one.title, one.rows]).sort()).toEqual([
        ['ada', 'claude-code', 'Hers', 2],
        ['ada', 'test', null, 1],
        ['bo', 'claude-code', 'His', 2],
      ]);
      expect(await office.api.call('GET', `/v1/sessions/${id}`)).toMatchObject({ title: 'Hers', rows: 5 });
      expect(await office.api.call('GET', `/v1/sessions/${id}?actor=bo`)).toMatchObject({
        title: 'His',
        rows: 2,
      });
    });

    it('export a run that came as rows without what a later sender has added to it', async () => {
      const session = randomUUID();
      await ada.postRows([row('hers', { source: 'agentenv', session })]);
      await bo.postRows([row('his', { source: 'agentenv', session, cwd: DIARY })]);
      await office.addSink();
      expect(await office.api.call('POST', `/v1/runs/${session}/exports`, { sink: 'archive' })).toMatchObject(
        { rows: 1 },
      );
    });

    it('leave a run whole, whatever is sent under its id, and keep their rows when it goes', async () => {
      const { run, send } = await office.startEpisode();
      await office.erase('session', 'gone');
      const [first] = await office.rowsOf('');
      await bo.postRows([row('his', { session: run }), { ...first, cwd: DIARY }]);
      await ada.postRows([row('hers', { session: run })]);
      await (await office.as('ingest', 'cy')).postRows([row('claim', { session: run, origins: ['gone'] })]);
      expect((await office.erase('actor', 'bo')).erased.rows).toBe(1);
      expect((await send(step('one'))).status).toBe(200);
      expect(await office.rowsOf('source=agentenv')).toHaveLength(3);
      expect((await office.erase('run', run)).erased).toMatchObject({ rows: 3, protocol_run: 1 });
      expect((await office.rowsOf('')).map(({ data }) => data)).toEqual(['hers']);
    });
  });

  fuzz(
    "whatever one actor sends, all that is shown, delivered and counted of another's rows stays",
    3,
    async (random, show) => {
      const requests = Array.from({ length: 16 }, (_, at) => {
        const actor = random.pick(['ada', 'bo'] as const);
        return {
          actor,
          rows: Array.from({ length: 4 }, (_, row) => randomRow(random, actor, `${actor} ${at} ${row}`)),
        };
      });
      // Of a session or a message that a sender names and never sends, another's earlier rows do count.
      requests.push({ actor: 'ada', rows: SESSIONS.map((session) => row(session, { session })) });
      const prompts = FEW.map((at) => claudeSession('last').user(WORK, 'last', { uuid: `message${at}` }));
      requests.push({ actor: 'ada', rows: prompts.map((data) => claude('last', data, { id: data.uuid })) });
      show(requests.map((one) => JSON.stringify(one)).join('\n'));
      const [alone, shared] = await Promise.all(
        [['ada'], ['ada', 'bo']].map(async (actors) => {
          const office = await newOffice(deployment());
          await office.restrict(VAULT, 'ignore');
          await office.restrict('ruled', 'local-only', 'session');
          await office.erase('session', 'gone');
          const seen: unknown[] = [];
          for (const { actor, rows } of requests.filter(({ actor }) => actors.includes(actor))) {
            const counts = await office[actor].postRows(rows);
            if (actor === 'ada') seen.push(counts);
          }
          seen.push(await viewOfAda(office));
          if (actors.includes('bo')) await office.erase(...random.pick(ERASURES_OF_BO));
          return [...seen, await viewOfAda(office)];
        }),
      );
      expect(shared).toEqual(alone);
    },
  );
}

const FEW = [1, 2, 3, 4, 5, 6];
const SESSIONS = ['one', 'two', 'three', 'four'];
const ERASURES_OF_BO: [string, string][] = [
  ['actor', 'bo'],
  ['directory', ELSEWHERE],
  ['session', 'only-his'],
];

function randomRow(random: Random, actor: 'ada' | 'bo', text: string) {
  const session = random.pick(SESSIONS);
  const isBo = actor === 'bo';
  const isHarsh = () => random.chance(isBo ? 0.4 : 0.04);
  const place = () => (isHarsh() ? random.pick(isBo ? [DIARY, VAULT, ELSEWHERE] : [DIARY, VAULT]) : WORK);
  const few = (name: string) => `${name}${random.pick(FEW)}`;
  const [cwd, lines, thread] = [place(), claudeSession(session), codexSession(session)];
  const total_token_usage = { input_tokens: random.pick([10, 200, 3000]), output_tokens: text.length };
  const [source, data] = random.pick<[string, object]>([
    ['test', {}],
    ['claude-code', lines.user(cwd, text, { uuid: few('message') })],
    ['claude-code', lines.title(text)],
    ['claude-code', lines.summary(text, few('message'))],
    ['claude-code', reply(session, few('reply'), random.pick([5, 50, 500]))],
    ['codex', thread.meta(cwd, { forked_from_id: random.pick(SESSIONS) })],
    ['codex', thread.line('event_msg', { type: 'token_count', info: { total_token_usage } })],
  ]);
  return {
    id: few('id') + few(''),
    source,
    session,
    cwd,
    time: TIME,
    type: (data as { type?: string }).type,
    paths: [`${place()}/file`],
    origins: isHarsh()
      ? [random.pick([...SESSIONS, 'ruled', ...(isBo ? ['gone', 'only-his'] : [])])]
      : undefined,
    data: { ...data, text },
  };
}

async function viewOfAda(office: Office) {
  const ofAda = (all: { actor: string }[]) =>
    all
      .filter(({ actor }) => actor === 'ada')
      .map((one) => JSON.stringify(one))
      .sort();
  return {
    shown: ofAda(await office.rowsOf('')),
    stored: ofAda(await office.rowsOf('includeLocalOnly=true')),
    delivered: ofAda(await office.delivered()),
    sessions: ofAda((await office.api.call('GET', '/v1/sessions')).sessions),
    usage: await office.api.call('GET', '/v1/usage?by=session&actor=ada'),
  };
}
