import { hash, randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { claudeAgent, codexThread } from '../privacy/conversation.fixture';
import { Command, deliveredLines, deliveredRows, deliveredText } from '../support';
import { marksIn, OldHome, SECRET, WITH_SECRET } from './old-home.fixture';

describe('a home that the released Weir wrote, with nothing delivered', () => {
  const home = new OldHome();
  const { shop, diary } = home;
  const note = join(diary, 'tuesday.md');
  const growing = claudeAgent(shop);
  const [lateCall, lateResult] = growing.read(note, 'STAYS-late-read');
  const secretive = claudeAgent(home.mkdir('work/deploy'));
  const secretLine = secretive.prompt(`SHIPS-secret ${WITH_SECRET}`);
  const marksOf = (name: string) => home.marks('archive').filter((mark) => mark.split('-')[1] === name);
  const rowWith = (text: string) =>
    JSON.parse(deliveredLines(home.path('archive')).find((one) => one.includes(text))!);
  const record = (write: (agent: ReturnType<typeof claudeAgent>) => (object | string)[], cwd = shop) => {
    const agent = claudeAgent(cwd);
    home.claude(`${agent.id}.jsonl`, write(agent));
  };

  beforeAll(async () => {
    const [ignored, erased, within] = ['ignored', 'erased', 'work/shop/hr'].map((name) => home.mkdir(name));
    home.mkdir('work/shop/.git');
    for (const directory of [diary, within]) await home.old.json('policy', 'set', directory, 'local-only');
    await home.old.json('policy', 'set', ignored, 'ignore');

    for (const [name, path] of Object.entries({
      read: note,
      ignored: `${ignored}/a`,
      erased: `${erased}/a`,
    })) {
      record((agent) => [
        agent.prompt(`SHIPS-${name}-before`),
        ...agent.read(path, `STAYS-${name}-result`),
        agent.say(`STAYS-${name}-answer`),
        agent.prompt(`STAYS-${name}-later`),
      ]);
    }
    for (const [name, place] of Object.entries({ visit: diary, unseen: ignored, gone: erased })) {
      record((agent) => {
        const first = [agent.prompt(`SHIPS-${name}-first`)];
        agent.cwd = place;
        const there = [
          agent.prompt(`STAYS-${name}-there`),
          ...agent.read(`${place}/b`, `STAYS-${name}-read`),
        ];
        agent.cwd = shop;
        return [...first, ...there, agent.prompt(`SHIPS-${name}-back`), agent.say(`SHIPS-${name}-done`)];
      });
    }
    const diff =
      'diff --git a/hr/pay.md b/hr/pay.md\n--- a/hr/pay.md\n+++ b/hr/pay.md\n@@ -1 +1 @@\n+STAYS-diff';
    record((agent) => [...agent.use('Bash', { command: 'git diff' }, diff), agent.say('STAYS-diff-answer')]);
    record((agent) => [
      ...agent.use('Bash', { command: 'git diff' }, diff.replaceAll('hr/', 'src/').replace('STAYS', 'SHIPS')),
    ]);
    record((agent) => {
      const [call, result] = agent.read(note, 'STAYS-damaged-result');
      return [
        agent.prompt('SHIPS-damaged'),
        JSON.stringify(call).slice(0, -40),
        result,
        agent.say('STAYS-damaged'),
      ];
    });
    for (const [name, path] of Object.entries({ 'STAYS-agent': note, 'SHIPS-agent': `${shop}/price.ts` })) {
      record((agent) => {
        const { call, child, file, report } = agent.delegate('Look.');
        home.claude(file, [
          child.prompt('Look.'),
          ...child.read(path, `${name}-read`),
          child.say(`${name}-said`),
        ]);
        return [call, report(`${name}-report`), agent.say(`${name}-answer`)];
      });
    }
    record((agent) => {
      const saved = home.write(
        `.claude/projects/shop/${agent.id}/tool-results/b1.txt`,
        `${'a line\n'.repeat(50)}${note}:1:STAYS-long`,
      );
      const notice = `<persisted-output>\nOutput too large. Full output saved to: ${saved}\n\nPreview:\na line\n...\n</persisted-output>`;
      return [...agent.use('Bash', { command: './report.sh' }, notice), agent.say('STAYS-long-answer')];
    });
    const thread = codexThread(shop);
    home.codex(thread.id, [
      ...thread.start(),
      thread.prompt('SHIPS-codex'),
      ...thread.run(`cat ${note}`, 'STAYS-codex-read'),
      thread.say('STAYS-codex-answer'),
    ]);
    record((agent) => {
      const [call, result] = agent.read(note, 'Words.');
      return [
        agent.prompt('SHIPS-torn'),
        call,
        JSON.stringify(result).slice(0, -40),
        agent.say('STAYS-torn'),
      ];
    });
    for (const name of ['numbered', 'plain']) {
      const [reader, visitor] = [codexThread(shop), codexThread(shop)];
      const written = (lines: object[]) =>
        name === 'plain' ? lines : lines.map((line, ordinal) => ({ ...line, ordinal }));
      const read = [reader.prompt(`SHIPS-${name}-before`), ...reader.run(`cat ${ignored}/a`, 'Words.')];
      home.codex(reader.id, written([...reader.start(), ...read, reader.say(`STAYS-${name}-answer`)]));
      const turnIn = (cwd: string, text: string) => [
        visitor.line('turn_context', { cwd }),
        visitor.prompt(text),
      ];
      const visit = [...turnIn(ignored, 'Look.'), ...visitor.run('cat ./b.md', 'Words.')];
      home.codex(visitor.id, written([...visitor.start(), ...visit, ...turnIn(shop, `SHIPS-${name}-back`)]));
    }
    home.claude(`${growing.id}.jsonl`, [growing.prompt('SHIPS-late-before'), lateCall]);
    home.claude(`${secretive.id}.jsonl`, [secretive.prompt('Deploy.'), secretLine]);
    const posted = { source: 'app', session: 'posted', cwd: shop };
    const rows = home.write(
      'rows.jsonl',
      [
        { ...posted, id: 'one', data: `SHIPS-posted ${WITH_SECRET}` },
        { ...posted, id: 'two', paths: [note], data: 'STAYS-posted-read' },
        { ...posted, id: 'three', data: 'STAYS-posted-answer' },
        {
          source: 'agentenv',
          session: randomUUID(),
          id: 'r:1',
          cwd: shop,
          data: { seen: `SHIPS-run ${WITH_SECRET}` },
        },
      ]
        .map((row) => `${JSON.stringify(row)}\n`)
        .join(''),
    );
    await home.old.run('import', rows, home.path('.claude'), home.path('.codex'));
    await home.old.json('erase', '--dir', erased, '--yes');
    await home.old.json('sink', 'add', 'archive', home.path('archive'));
    await home.json('export');
  });
  afterAll(() => home.dispose());

  test.each([
    ['a private read', 'read', ['SHIPS-read-before']],
    ['a read that was ignored', 'ignored', ['SHIPS-ignored-before']],
    ['a read that was erased', 'erased', ['SHIPS-erased-before']],
    ['a damaged call', 'damaged', ['SHIPS-damaged']],
    ['a damaged result', 'torn', ['SHIPS-torn']],
    ['a long output', 'long', []],
    ["Codex's read", 'codex', ['SHIPS-codex']],
    ['a posted read', 'posted', ['SHIPS-posted']],
  ])('sends what came before %s, and holds the rest', (_, name, marks) => {
    expect(marksOf(name)).toEqual(marks);
  });

  test.each([
    ['a private', 'visit'],
    ['an ignored', 'unseen'],
    ['an erased', 'gone'],
  ])('still splits a session that worked in %s directory and moved on', (_, name) => {
    expect(marksOf(name)).toEqual(['back', 'done', 'first'].map((part) => `SHIPS-${name}-${part}`));
  });

  test('places an ignored Codex read by its ordinal, or else at the start, and splits a visit either way', () => {
    expect(marksOf('numbered')).toEqual(['SHIPS-numbered-back', 'SHIPS-numbered-before']);
    expect(marksOf('plain')).toEqual(['SHIPS-plain-back']);
  });

  test('reads results, and gives their rows the paths that they show', () => {
    expect(marksOf('diff')).toEqual(['SHIPS-diff']);
    expect(rowWith('SHIPS-diff').paths).toContain(`${shop}/src/pay.md`);
  });

  test("judges a report by its sub-agent's rows", () => {
    expect(marksOf('agent')).toEqual(
      ['answer', 'read', 'report', 'said'].map((part) => `SHIPS-agent-${part}`),
    );
    expect(rowWith('SHIPS-agent-report').paths).toContain(`${shop}/price.ts`);
  });

  test('redacts again, and gives a line the id that an import would', async () => {
    expect(deliveredText(home.path('archive'))).not.toContain(SECRET);
    expect(['SHIPS-posted', 'SHIPS-run'].map((mark) => rowWith(mark).id)).toEqual(['one', 'r:1']);
    const { id } = rowWith('SHIPS-secret');
    expect(id).not.toContain(hash('sha256', JSON.stringify(secretLine)).slice(0, 24));

    const fresh = new Command({ ...home.env, WEIR_HOME: home.path('fresh') }, home.home);
    await fresh.json('sync', home.claude(`${secretive.id}.jsonl`, []), '--to', home.path('fresh-archive'));
    expect(deliveredRows(home.path('fresh-archive')).map((row) => row.id)).toContain(id);
  });

  test('the released Weir can neither deliver from it nor record into it', async () => {
    const before = deliveredLines(home.path('archive'));
    for (const command of ['export', 'import'])
      expect(await home.old.run(command)).toMatchObject({
        status: 1,
        stderr: expect.stringContaining('newer Weir'),
      });
    expect(deliveredLines(home.path('archive'))).toEqual(before);
  });

  test('a half-read transcript carries on, and nothing is recorded twice', async () => {
    const before = home.marks('archive');
    home.claude(`${growing.id}.jsonl`, [lateResult, growing.say('STAYS-late-answer')]);
    home.claude(`${secretive.id}.jsonl`, [secretive.say('SHIPS-more')]);
    await home.run('sync');
    await home.run('import', '--rescan', home.claude(`${secretive.id}.jsonl`, []));
    await home.json('export');

    expect(before).toContain('SHIPS-late-before');
    expect(home.marks('archive')).toEqual([...before, 'SHIPS-more'].sort());
    const { stdout } = await home.run('rows', '--session', growing.id, '--include-local-only');
    expect(marksIn(stdout.split('\n'))).toEqual([
      'SHIPS-late-before',
      'STAYS-late-answer',
      'STAYS-late-read',
    ]);
  });

  test('a later upgrade keeps the rows, and holds and sends the same ones', async () => {
    const before = (await home.run('rows', '--include-local-only')).stdout;
    await home.alter('UPDATE capture.sessions SET version = 0');
    await home.json('sync', '--to', home.path('later'));

    const idsIn = (lines: string) => lines.match(/^\{"id":"[^"]*"/gm);
    expect(idsIn((await home.run('rows', '--include-local-only')).stdout)).toEqual(idsIn(before));
    expect(home.marks('later')).toEqual(home.marks('archive'));
  });

  test('a row that was redacted again stays erased', async () => {
    await home.json('erase', '--dir', secretive.cwd, '--yes');
    const again = await home.json('import', '--rescan', home.claude(`${secretive.id}.jsonl`, []));
    expect(again).toMatchObject({ rows: 0, duplicates: 0, ignored: 3 });
  });
});

describe('a home that the released Weir has delivered from', () => {
  const home = new OldHome();
  const { shop, diary } = home;
  const [reader, finder, twice] = [claudeAgent(shop), claudeAgent(shop), claudeAgent(shop)];
  const client = home.mkdir('client');
  const sinks = ['archive', 'crashed'];
  const backfill = async () => {
    for (const sink of sinks) await home.json('sink', 'backfill', sink);
    expect(home.marks('crashed')).toEqual(home.marks('archive'));
    return home.marks('archive');
  };
  const delivered = ['SHIPS-before', 'SHIPS-find-answer', 'SHIPS-old-answer'];

  beforeAll(async () => {
    for (const directory of [diary, client]) await home.old.json('policy', 'set', directory, 'local-only');
    home.claude(`${reader.id}.jsonl`, [
      reader.prompt('SHIPS-before'),
      ...reader.read(`${diary}/a`, 'STAYS-read'),
      reader.say('SHIPS-old-answer'),
    ]);
    home.claude(`${finder.id}.jsonl`, [
      ...finder.use('Bash', { command: 'find ~ -name SHIPS-find-call' }, `${shop}/SHIPS-find-result`),
      finder.say('SHIPS-find-answer'),
      finder.title('SHIPS-find-title'),
    ]);
    // Its first and last rows share a scope, which the upgrade splits.
    twice.cwd = client;
    const first = twice.prompt('SHIPS-client-first');
    twice.cwd = shop;
    const read = [twice.prompt('Read it.'), ...twice.read(`${diary}/b`, 'STAYS-second-read')];
    twice.cwd = client;
    home.claude(`${twice.id}.jsonl`, [first, ...read, twice.prompt('STAYS-client-last')]);
    for (const sink of sinks) await home.old.json('sink', 'add', sink, home.path(sink));
    await home.old.json('import');
    await home.old.json('export', 'archive');

    // As a crash leaves it, between the object and its receipt.
    const refusal = 'CHECK (receipt IS NULL) NOT VALID';
    await home.alter(`ALTER TABLE exporter.passes ADD CONSTRAINT crash ${refusal}`);
    expect((await home.old.run('export', 'crashed')).status).toBe(1);
    await home.alter('ALTER TABLE exporter.passes DROP CONSTRAINT crash');
    rmSync(home.path('.claude'), { recursive: true });
  });
  afterAll(() => home.dispose());

  test('sends nothing again, and adopts the object that has no receipt', async () => {
    expect(sinks.map((sink) => home.marks(sink))).toEqual([delivered, delivered]);
    await home.json('export');
    expect(sinks.map((sink) => home.marks(sink))).toEqual([delivered, delivered]);
    expect((await home.run('receipts', 'verify')).status).toBe(0);
  });

  test('each backfill sends just what has become allowed', async () => {
    const settled = [...delivered, 'SHIPS-find-call', 'SHIPS-find-result', 'SHIPS-find-title'].sort();
    expect(await backfill()).toEqual(settled);

    await home.json('policy', 'unset', client);
    expect(await backfill()).toEqual([...settled, 'SHIPS-client-first'].sort());
  });

  test('an erasure lists the deliveries that hold its rows, and no other', async () => {
    const { copies } = await home.json('erase', '--dir', client, '--yes');
    expect(copies.map(({ location }) => /backfill-0*(\d+)/.exec(location)?.[1])).toEqual(['2', '2']);

    const before = home.marks('archive');
    await home.json('policy', 'unset', diary);
    expect(await backfill()).toEqual([...before, 'STAYS-read', 'STAYS-second-read'].sort());
  });
});

describe('a home that redacts nothing, where a read has expired and an erasure was cut short', () => {
  const home = new OldHome();
  const [reader, doomed] = [claudeAgent(home.shop), claudeAgent(home.mkdir('doomed'))];
  const other = claudeAgent(home.shop);

  beforeAll(async () => {
    await home.old.json('policy', 'redact', 'off', '--yes');
    await home.old.json('policy', 'set', home.diary, 'local-only');
    home.claude(`${reader.id}.jsonl`, reader.read(`${home.diary}/a`, 'STAYS-read'));
    await home.old.json('import');
    await home.alter("UPDATE capture.segments SET appended_at = now() - interval '9 days'");
    await home.old.json('retention', 'set', 'rows', '7d', '--yes');
    await home.old.json('retention', 'apply');

    home.claude(`${reader.id}.jsonl`, [reader.say('STAYS-answer')]);
    home.claude(`${other.id}.jsonl`, [other.prompt(`SHIPS-kept ${WITH_SECRET}`)]);
    // One scope holds its first and last rows, and the upgrade splits it.
    const lines = [
      doomed.prompt('STAYS-first'),
      ...doomed.read(`${home.shop}/a`, 'A.'),
      doomed.say('STAYS-last'),
    ];
    home.claude(`${doomed.id}.jsonl`, lines);
    await home.old.json('import');
    await home.alter('REVOKE DELETE ON capture.row_keys FROM weir_capture');
    expect((await home.old.run('erase', '--dir', doomed.cwd, '--yes')).status).toBe(1);
    await home.alter('GRANT DELETE ON capture.row_keys TO weir_capture');
    await home.json('sync', '--to', home.path('archive'));
  });
  afterAll(() => home.dispose());

  test('keeps its secrets, and holds what followed the read', () => {
    expect(home.marks('archive')).toEqual(['SHIPS-kept']);
    expect(deliveredText(home.path('archive'))).toContain(SECRET);
  });

  test('ends the erasure', async () => {
    const { stdout } = await home.run('rows', '--include-local-only');
    expect(marksIn(stdout.split('\n'))).toEqual(['SHIPS-kept', 'STAYS-answer']);
  });
});
