import { appendFileSync } from 'node:fs';
import { makeIdle, sharedServer } from '../import/importing.fixture';
import { deliveredText, eventually, jsonLines, Laptop } from '../support';
import { at, DIARY, Thread, userLine, WORK } from '../usage/lines.fixture';

const newDesk = sharedServer();
const INDEX = 'session_index.jsonl';

function thread(second: number, text = 'look at this', cwd = WORK) {
  const said = { type: 'message', role: 'user', content: [{ type: 'input_text', text }] };
  return new Thread(second, true, undefined, { cwd }).turn('gpt-test', cwd).add('response_item', said);
}
const name = ({ id }: Thread, thread_name: string, second = 100) => ({
  id,
  thread_name,
  updated_at: at(second),
});
const titlesAt = async (desk, query = '') =>
  (await desk.call('GET', `/v1/sessions?${query}`)).sessions.map(({ title }) => title).sort();

test("finds the first prompt behind sub-agents' files, the client's note and an editor's preamble", async () => {
  const desk = await newDesk();
  const said = (second: number, content: string, more = {}) => ({
    ...userLine('one', second),
    message: { role: 'user', content },
    ...more,
  });
  for (const agentId of ['a', 'b']) {
    const side = { isSidechain: true, agentId };
    desk.write(
      `agent-${agentId}.jsonl`,
      jsonLines([said(1, 'Warmup', side), said(2, agentId.repeat(200_000), side)]),
    );
    await desk.import();
  }
  desk.write(
    'one.jsonl',
    jsonLines([said(3, '[Request interrupted by user]'), said(4, 'Implement the plan')]),
  );
  desk.write(
    'ide.jsonl',
    jsonLines(thread(0, '# Context from my IDE setup:\n\n## My request for Codex:\nfix it\n').lines),
  );
  await desk.import();
  expect(await titlesAt(desk)).toEqual(['Implement the plan', 'fix it']);
});

test("takes a thread's latest name, whatever follows it and also when the index is rewritten", async () => {
  const desk = await newDesk();
  const [one, other] = [
    thread(0).add('response_item', { type: 'reasoning', text: 'x'.repeat(200_000) }),
    thread(20),
  ];
  desk.write('one.jsonl', jsonLines(one.lines));
  desk.write('other.jsonl', jsonLines(other.lines));
  desk.write(INDEX, jsonLines([name(other, 'Other'), name(one, 'First')]));
  expect(await desk.import()).toMatchObject({ files: 3, pending: 0, rejected: [], skipped: [] });

  desk.append(INDEX, `{"id":5}\n${jsonLines([name(one, 'Second', 101)])}{"id":"half`);
  expect(await desk.import()).toMatchObject({ rows: 1, duplicates: 0, pending: 1, rejected: [{ line: 3 }] });
  expect(await titlesAt(desk)).toEqual(['Other', 'Second']);

  desk.write(INDEX, jsonLines([name(one, 'First'), name(one, 'Second', 101), name(one, 'First', 102)]));
  expect(await desk.import()).toMatchObject({ rows: 1, duplicates: 2 });
  desk.append('one.jsonl', jsonLines(one.add('compacted', { message: 'y'.repeat(200_000) }).lines.slice(-1)));
  await desk.import();
  expect(await titlesAt(desk)).toEqual(['First', 'Other']);
});

test('records no name before its thread, and then judges it by all of that thread', async () => {
  const desk = await newDesk();
  const [open, mixed, ignored, unsaved] = [
    thread(0),
    thread(20).turn('gpt-test', DIARY),
    thread(40, 'CANARY', '/secret'),
    thread(60),
  ];
  await desk.call('PUT', '/v1/policy/rules', { kind: 'directory', target: DIARY, class: 'local-only' });
  await desk.call('PUT', '/v1/policy/rules', { kind: 'directory', target: '/secret', class: 'ignore' });
  const names = [name(open, 'Open'), name(mixed, 'Mixed'), name(ignored, 'CANARY'), name(unsaved, 'CANARY')];
  const index = desk.write(INDEX, jsonLines(names));
  expect(await desk.import()).toMatchObject({ rows: 0, pending: 4 });
  expect(await titlesAt(desk, 'includeLocalOnly=true')).toEqual([]);

  makeIdle(index);
  expect(await desk.import()).toMatchObject({ pending: 0, waiting: [] });
  for (const { id, lines } of [open, mixed, ignored]) desk.write(`${id}.jsonl`, jsonLines(lines));
  await desk.import();
  expect(await desk.import()).toMatchObject({ rows: 0, duplicates: 0, ignored: 0 });
  expect(await titlesAt(desk)).toEqual(['Open', 'look at this']);
  expect(await titlesAt(desk, 'includeLocalOnly=true')).toEqual(['Mixed', 'Open']);
  expect((await desk.lines()).join()).not.toContain('CANARY');

  const other = await newDesk();
  other.write('export.jsonl', jsonLines(await desk.lines()));
  await other.call('PUT', '/v1/policy/rules', { kind: 'directory', target: DIARY, class: 'local-only' });
  await other.import();
  expect(await titlesAt(other)).toEqual(['Open', 'look at this']);
});

test('holds a name that another Weir sends until its thread has come too', async () => {
  const desk = await newDesk();
  const one = thread(0);
  const sent = {
    id: 'name',
    source: 'codex',
    session: one.id,
    cwd: null,
    type: 'thread_name',
    data: name(one, 'Mine'),
  };
  await desk.call('POST', '/v1/rows', jsonLines([sent]));
  expect(await desk.lines('')).toEqual([]);
  expect(await titlesAt(desk)).toEqual([]);
  await desk.call('POST', '/v1/rows', jsonLines(one.rows()));
  expect(await titlesAt(desk)).toEqual(['Mine']);
});

test('hides the name that a fork inherits from a private thread', async () => {
  const desk = await newDesk();
  await desk.call('PUT', '/v1/policy/rules', { kind: 'directory', target: DIARY, class: 'local-only' });
  const parent = thread(0, 'CANARY', DIARY);
  const fork = new Thread(60, true, undefined, {
    forked_from_id: parent.id,
    history_base: { thread_id: parent.id },
  }).turn();
  const open = thread(90);
  for (const { id, lines } of [parent, fork, open]) desk.write(`${id}.jsonl`, jsonLines(lines));
  desk.write(INDEX, jsonLines([name(parent, 'CANARY'), name(fork, 'CANARY'), name(open, 'control')]));
  await desk.import();
  expect((await desk.lines('')).join()).not.toContain('CANARY');
  expect(await titlesAt(desk)).toContain('control');
});

test("weir sync --watch finds the index in Codex's folder, and an erased name stays away", async () => {
  const laptop = new Laptop();
  try {
    const [one, other] = [thread(0), thread(20)];
    const titles = async () => (await laptop.json('sessions')).map(({ title }) => title).sort();
    laptop.write('.codex/sessions/one.jsonl', jsonLines(one.lines));
    const watching = laptop.start('sync', '--to', laptop.path('archive'), '--watch');
    await eventually(async () => expect(deliveredText(laptop.path('archive'))).toContain('look at this'));
    const index = laptop.write(`.codex/${INDEX}`, jsonLines([name(one, 'Mine'), name(other, 'Early')]));
    await eventually(async () => expect(deliveredText(laptop.path('archive'))).toContain('Mine'));
    expect(deliveredText(laptop.path('archive'))).not.toContain('Early');
    laptop.write('.codex/sessions/other.jsonl', jsonLines(other.lines));
    await eventually(async () => expect(deliveredText(laptop.path('archive'))).toContain('Early'));
    await watching.stop();

    await laptop.json('erase', '--session', one.id, '--yes');
    appendFileSync(index, jsonLines([name(one, 'Again', 101), name(other, 'Late', 101)]));
    await laptop.json('import');
    expect(await titles()).toEqual(['Late']);
  } finally {
    await laptop.dispose();
  }
});
