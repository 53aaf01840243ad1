import { randomBytes, randomUUID } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { holdDeliveries } from '../faults/traps';
import { DIARY, row, WORK } from '../promises/scene';
import { embeddedStage } from '../sinks/contract-stages';
import { FaultProxy } from '../sinks/receivers/proxy';
import { rowsIn } from '../sinks/receivers/receiver';
import { filesUnder } from '../support';
import { type ExportLab, newExportLab, sha256 } from './export.fixture';
import { answerOf, step } from './recording.fixture';

const stage = embeddedStage();
let lab: ExportLab;
const files = () => filesUnder(lab.target('archive'));
beforeEach(async () => void (lab = await newExportLab(stage)));

it('delivers the rows of one run in order, and moves no watermark', async () => {
  const one = await lab.startEpisode();
  const other = await lab.startEpisode({}, one.run);
  for (const name of 'abc') for (const episode of [one, other]) await episode.send(step(name, { reward: 1 }));
  await lab.api.call('POST', `/v1/runs/${one.run}/end`, {});
  const recorded = await lab.recorded(one.run);
  await lab.play('another run');
  await lab.post(row(WORK, 'another source', { session: one.run }));

  const receipt = await lab.exportRun(one.run);
  const bytes = lab.read(receipt);
  expect(String(bytes)).toBe(recorded);
  expect(receipt).toMatchObject({
    run: one.run,
    sink: 'archive',
    location: expect.stringMatching(`^runs/archive-[^/]+/${one.run}-.*\\.jsonl$`),
    contentHash: sha256(bytes),
    byteCount: bytes.length,
    rows: rowsIn(bytes).length,
    withheld: 0,
  });
  expect(await lab.receipts()).toEqual([receipt]);
  expect(await lab.status()).toMatchObject({ rows: 0, backlog: (await lab.lines()).length });
});

it('takes no row into a run from a sender who has no authority', async () => {
  const { run } = await lab.play('first');
  const [recorded, receipt] = [await lab.recorded(run), await lab.exportRun(run)];
  const forged = { source: 'agentenv', session: run, type: 'reward', data: { reward: 99 } };
  const lines = [forged, { ...forged, id: 'its own' }].map((line) => `${JSON.stringify(line)}\n`).join('');
  const { body } = await lab.api.request('POST', '/v1/rows', recorded + lines);
  expect(body).toMatchObject({ rows: 0, duplicates: receipt.rows, ignored: 2 });
  expect(await lab.exportRun(run)).toEqual(receipt);
});

it('gives an unchanged run the same receipt, and a grown one a new object that sorts last', async () => {
  const { run, add } = await lab.play('first');
  const [first, ...others] = await Promise.all([1, 2, 3, 4].map(() => lab.exportRun(run)));
  expect(others).toEqual([first, first, first]);
  await add('second');
  const grown = await lab.exportRun(run);
  expect(grown.rows).toBe(first.rows + 1);
  expect(await lab.receipts()).toEqual([first, grown]);
  expect(files()).toEqual([first, grown].map(lab.pathOf));
});

it('reports a missing or changed object, writes the first again and leaves the second alone', async () => {
  const { run } = await lab.play('first');
  const receipt = await lab.exportRun(run);
  rmSync(lab.pathOf(receipt));
  expect((await lab.verify()).failed).toMatchObject([{ reason: 'The object is missing.' }]);
  expect(await lab.exportRun(run)).toEqual(receipt);
  expect(await lab.verify()).toEqual({ checked: 1, failed: [] });

  writeFileSync(lab.pathOf(receipt), 'edited');
  expect((await lab.verify()).failed).toHaveLength(1);
  expect(answerOf(await lab.ask(run))).toEqual([409, 'foreign-object']);
  expect(String(lab.read(receipt))).toBe('edited');
});

it('gives runs that are exported together each its own rows, and withholds only the private one', async () => {
  const runs = await Promise.all(Array.from({ length: 8 }, (_, at) => lab.play(`run ${at}`)));
  for (const { add } of runs) await add('later');
  const [hidden, ...allowed] = runs.map(({ run }) => run);
  await lab.restrict(hidden, 'local-only', 'session');

  const [refusal, ...replies] = await Promise.all([hidden, ...allowed].map((run) => lab.ask(run)));
  expect(answerOf(refusal)).toEqual([409, 'run-withheld']);
  expect(replies.map(({ body }) => String(lab.read(body)))).toEqual(
    await Promise.all(allowed.map(lab.recorded)),
  );
  expect(files()).toHaveLength(allowed.length);
});

it('writes plain JSON Lines beside a table', async () => {
  lab = await newExportLab(stage, { format: 'iceberg' });
  const { run } = await lab.play('first');
  expect(String(lab.read(await lab.exportRun(run)))).toBe(await lab.recorded(run));
  expect(await lab.verify()).toEqual({ checked: 1, failed: [] });
});

describe('refuses, and sends nothing of,', () => {
  afterEach(() => expect(files()).toEqual([]));

  it('a run that any kind of rule or the scope of the sink withholds', async () => {
    const { run } = await lab.play('canary');
    for (const [kind, target] of [
      ['directory', WORK],
      ['session', run],
      ['source', 'agentenv'],
    ]) {
      await lab.restrict(target, 'local-only', kind);
      const refusal = await lab.ask(run);
      expect(answerOf(refusal)).toEqual([409, 'run-withheld']);
      expect(refusal.body.detail).toContain(target);
      await lab.lift(target, kind);
    }
    await lab.addSink({ target: lab.target('archive'), only: [DIARY], paused: true }, 'narrow');
    expect((await lab.ask(run, 'narrow')).body).toMatchObject({ code: 'run-withheld', reason: 'sink-scope' });
  });

  it('a long run whose last row alone is withheld', async () => {
    const run = randomUUID();
    const forwarded = { source: 'agentenv', session: run };
    for (let at = 0; at < 7; at++)
      await lab.post(row(WORK, randomBytes(750_000).toString('base64'), forwarded));
    await lab.post(row(DIARY, 'canary', forwarded));
    await lab.restrict(DIARY);
    expect(answerOf(await lab.ask(run))).toEqual([409, 'run-withheld']);
  });

  it("another workspace's run, just as one that never was", async () => {
    const { run } = await (await newExportLab(stage)).play('canary');
    const transcript = randomUUID();
    await lab.post(row(WORK, 'canary', { session: transcript }));
    const [first, ...others] = await Promise.all(
      [randomUUID(), run, transcript, '..%2F'].map((id) => lab.ask(id)),
    );
    expect(answerOf(first)).toEqual([404, 'run-not-found']);
    for (const { status, text } of others) expect([status, text]).toEqual([404, first.text]);
  });

  it('a run for a sink that nobody has said yes to', async () => {
    const { run } = await lab.play('first');
    await lab.addSink({ awaitsConsent: true }, 'new');
    expect(answerOf(await lab.ask(run, 'new'))).toEqual([409, 'sink-awaits-consent']);
    expect(filesUnder(lab.target('new'))).toEqual([]);
    await lab.api.call('POST', '/v1/sinks/new/pause');
    expect((await lab.ask(run, 'new')).status).toBe(200);
  });

  it('a run that a rule covers while it is being written', async () => {
    const { run } = await lab.play('canary');
    const hold = holdDeliveries(lab.target('archive'), 'writing');
    const asked = lab.ask(run);
    await hold.reached();
    await lab.restrict(WORK);
    hold.release();
    expect(answerOf(await asked)).toEqual([409, 'run-withheld']);
  });
});

it('leaves one object for each receipt after a crash before or after the write', async () => {
  const labs = { writing: lab, published: await newExportLab(stage) };
  const crashed = [];
  for (const moment of ['writing', 'published'] as const) {
    const lab = labs[moment];
    const played = await lab.play('first');
    const hold = holdDeliveries(lab.target('archive'), moment);
    void lab.ask(played.run).catch(() => undefined);
    await hold.reached();
    crashed.push({ ...played, lab, hold });
  }
  await stage.crashExporter();
  const counts = [];
  for (const { lab, run, add, hold } of crashed) {
    hold.release();
    await add('second');
    await lab.exportRun(run);
    expect(filesUnder(lab.target('archive'))).toEqual((await lab.receipts()).map(lab.pathOf));
    counts.push(await lab.verify());
  }
  expect(counts).toEqual([1, 2].map((checked) => ({ checked, failed: [] })));
});

it('streams a long run to a directory and a webhook, and repeats only a failed POST', async () => {
  const hook = await FaultProxy.start();
  await lab.addSink({ target: hook.url, paused: true }, 'hook');
  const { run } = await lab.playLong();
  const bytes = lab.read(await lab.exportRun(run));
  expect(sha256(bytes)).toBe(sha256(Buffer.from(await lab.recorded(run))));

  const accept = hook.refuse();
  expect(answerOf(await lab.ask(run, 'hook'))).toEqual([502, 'destination-unavailable']);
  accept();
  const receipt = await lab.exportRun(run, 'hook');
  expect(await lab.exportRun(run, 'hook')).toEqual(receipt);
  const posts = hook.attempts.filter(({ method }) => method === 'POST');
  const expected = [receipt.exportId, String(bytes.length), sha256(bytes)];
  expect(
    posts.map(({ headers, body }) => [headers['idempotency-key'], headers['content-length'], sha256(body)]),
  ).toEqual([expected, expected]);
  hook.close();
});
