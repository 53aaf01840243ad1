import fc from 'fast-check';
import { asOwner, stageOf } from '../controls/stage';
import { Desk } from '../import/importing.fixture';
import { type Embedded, jsonLines } from '../support';
import { claudeRows, DIARY, outputs, progress, record, Thread, userLine, WORK } from './lines.fixture';
import { describeUsage } from './usage.contract';

const stage = stageOf('embedded');

describeUsage(() => stage.deployment);

async function newDesk() {
  const { laptop, operator } = stage.deployment as Embedded;
  return new Desk(laptop, operator, (await stage.deployment.tenant()).name);
}

const usageOf = (desk: Desk, by: string) => desk.call('GET', `/v1/usage?by=${by}`);

test('counts the same however files are ordered, split and copied, and again from an export', async () => {
  const reply = fc.record({
    records: fc.integer({ min: 1, max: 3 }),
    hasRequest: fc.boolean(),
    /** How many of its records each other session has copied. */
    copies: fc.array(fc.nat(3), { minLength: 2, maxLength: 2 }),
  });
  const steps = fc.array(fc.tuple(fc.nat(5), fc.integer({ min: 1, max: 12 })), {
    minLength: 3,
    maxLength: 8,
  });
  const turns = fc.array(fc.integer({ min: 1, max: 99 }), { minLength: 1, maxLength: 3 });
  const story = fc.tuple(
    fc.array(reply, { minLength: 1, maxLength: 5 }),
    fc.tuple(turns, turns, turns),
    steps,
  );
  await fc.assert(
    fc.asyncProperty(story, async ([replies, threads, order]) => {
      const expected: Record<string, number> = { s0: 0 };
      const files: object[][] = [[], [], []];
      replies.forEach(({ records, hasRequest, copies }, id) => {
        expected.s0 += 100 * id + records;
        [records, ...copies].forEach((copied, file) => {
          for (let part = 1; part <= Math.min(copied, records); part++)
            files[file].push(
              record(`s${file}`, `m${id}`, 100 * id + part, hasRequest ? {} : { requestId: undefined }),
            );
        });
      });
      let thread: Thread | undefined;
      for (const own of threads) {
        thread = thread?.fork(thread.now + 60) ?? new Thread(0);
        for (const output of own) thread.turn().reply(output);
        expected[thread.id] = own.reduce((sum, output) => sum + output);
        files.push([...thread.lines]);
      }

      const desk = await newDesk();
      for (const [file, lines] of order) {
        desk.append(`${file}.jsonl`, jsonLines(files[file].splice(0, lines)));
        await desk.import();
        await usageOf(desk, 'day');
      }
      files.forEach((lines, file) => desk.append(`${file}.jsonl`, jsonLines(lines)));
      await desk.import();
      expect(outputs(await usageOf(desk, 'session'))).toEqual(expected);

      const other = await newDesk();
      const exported = await desk.lines();
      // The second file repeats the first's rows among its own, and the rows come out of order.
      other.write('a.jsonl', jsonLines(exported.filter((_, line) => line % 3 === 0)));
      await other.import();
      other.write('b.jsonl', jsonLines(exported));
      await other.import();
      for (const by of ['session', 'model'])
        expect(await usageOf(other, by)).toEqual(await usageOf(desk, by));
    }),
    { seed: 7, numRuns: 8 },
  );
});

test('summarises rows that an older Weir recorded or resealed, and keeps the summary', async () => {
  const { api, name } = await stage.deployment.tenant();
  await api.postRows(claudeRows(record('one', 'a', 1), record('one', 'a', 2), record('two', 'b', 30)));
  await api.postRows(new Thread(0).turn().reply(400).fork(60).turn().reply(5000).rows());
  await api.postRows([{ source: 'other', data: record('three', 'c', 60_000) }]);
  const own = 'workspace_id = tenancy.tenant()';
  const summaries = `SELECT length(sealed_usage) AS bytes FROM capture.segments WHERE ${own} ORDER BY seq`;
  const atCapture = await asOwner(stage, name, async (query) => {
    const before = await query(summaries);
    await query(
      `UPDATE capture.segments SET sealed_usage = CASE WHEN seq = 1 THEN sealed_index END WHERE ${own} AND seq < 4`,
    );
    return before;
  });

  expect(outputs(await api.call('GET', '/v1/usage?by=model'))).toEqual({
    'claude-test': 32,
    'gpt-test': 5000,
  });
  expect(await asOwner(stage, name, (query) => query(summaries))).toEqual(atCapture);
});

test('counts advisors, compactions, progress lines and relayed replies in files, of shown rows alone', async () => {
  const desk = await newDesk();
  const iterations = [{ type: 'advisor_message', model: 'wise', input_tokens: 50_000, output_tokens: 3000 }];
  const advised = { usage: { input_tokens: 2, output_tokens: 100, iterations } };
  const relayed = (session: string, second: number, output_tokens: number) => [
    userLine(session, second),
    record(
      session,
      'relay',
      second + 1,
      { requestId: undefined },
      { usage: { input_tokens: 100 * output_tokens, output_tokens } },
    ),
  ];
  const thread = new Thread(0).turn().recorded(10).reply(10).recorded(4000).recorded(5).reply(5);
  const hidden = new Thread(50).turn('gpt-test', DIARY).recorded(7);
  desk.write(
    'advised.jsonl',
    jsonLines([record('advised', 'a', 1, {}, advised), record('advised', 'b', 2, { cwd: DIARY }, advised)]),
  );
  desk.write('a.jsonl', jsonLines([...relayed('a', 0, 10), ...relayed('a', 60, 20)]));
  desk.write('b.jsonl', jsonLines(relayed('b', 300, 40)));
  desk.write(
    'parent.jsonl',
    jsonLines(
      [record('parent', 'c', 6), record('private', 'd', 70, { cwd: DIARY })].map((line) =>
        progress({ ...line, agentId: 'x' }),
      ),
    ),
  );
  desk.write('thread.jsonl', jsonLines(thread.lines));
  desk.write('hidden.jsonl', jsonLines(hidden.lines));
  await desk.import();
  await desk.call('PUT', '/v1/policy/rules', { kind: 'directory', target: DIARY, class: 'local-only' });

  expect(outputs(await usageOf(desk, 'session'))).toEqual({
    advised: 3100,
    a: 30,
    b: 40,
    parent: 6,
    [thread.id]: 4015,
  });
  expect(await usageOf(desk, 'model')).toContainEqual(
    expect.objectContaining({ key: 'wise', input: 50_000, output: 3000 }),
  );
});

test('weir usage prints a table with a total, or JSON, and what it withheld on standard error', async () => {
  const { api, weir } = await stage.deployment.tenant();
  const lines = [
    record('one', 'a', 1200, {}, { model: 'red\x1b[31m' }),
    record('one', 'b', 5, { timestamp: '2026-03-01T20:00:00Z' }, { model: undefined }),
    record('two', 'c', 70, { cwd: DIARY }),
  ];
  await api.postRows(claudeRows(...lines));
  await api.call('PUT', '/v1/policy/rules', { kind: 'directory', target: DIARY, class: 'local-only' });
  const [table, all, tokyo] = await Promise.all([
    weir.run('usage', '--by', 'model'),
    weir.json('usage', '--by', 'dir', '--include-local-only'),
    weir.json('usage', '--time-zone', 'Asia/Tokyo', '--since', '2026-03-02'),
  ]);

  expect(
    table.stdout
      .trimEnd()
      .split('\n')
      .map((line) => line.split(/ {2,}/)),
  ).toEqual([
    ['MODEL', 'INPUT', 'OUTPUT', 'CACHE READ', 'CACHE WRITE', 'TOTAL'],
    ['red\\u001b[31m', '3', '1,200', '500', '40', '1,743'],
    ['(unknown)', '3', '5', '500', '40', '548'],
    ['Total', '6', '1,205', '1,000', '80', '2,291'],
  ]);
  expect(table.stderr).toContain('1 private row withheld');
  expect(outputs(all)).toEqual({ [WORK]: 1205, [DIARY]: 70 });
  expect(outputs(tokyo)).toEqual({ '2026-03-02': 5 });
});
