import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { KafkaLog, KafkaQuestions, serveQuestions } from '@weir/shared/platform/kafka';
import { startKafka } from './kafka';

// These tests stop the broker, so they have one of their own.
const dir = mkdtempSync(join(tmpdir(), 'weir-broker-loss-'));
const workspace = { id: 'id', name: 'acme', partitions: 1 };
const seqs = [];
let kafka, log, following, server, client, warnings;

async function until(holds) {
  for (const deadline = Date.now() + 60_000; !(await holds()); await sleep(50)) {
    if (Date.now() > deadline) throw new Error(`This never held: ${holds}`);
  }
}

const succeeds = (promise) => promise.then(() => true).catch(() => false);
const publish = (seq) => log.publish(workspace, [{ partition: 0, seq, sessionKey: 'session' }]);

async function carriesRowsAndQuestions(seq) {
  await until(() => succeeds(publish(seq)));
  await until(() => seqs.includes(seq));
  await until(() => succeeds(client.ask('echo', seq)));
}

beforeAll(async () => {
  warnings = jest.spyOn(process.stderr, 'write').mockReturnValue(true);
  kafka = await startKafka(dir);
  const settings = { brokers: kafka.brokers, prefix: 'weir' };
  log = new KafkaLog(settings);
  client = new KafkaQuestions(settings, 'oracle');
  server = await serveQuestions(settings, 'oracle', { echo: async (payload) => payload });
  following = log.follow(workspace, 'sink', {
    onAssigned() {},
    onEntries: async (_, entries) => void seqs.push(...entries.map(({ seq }) => seq)),
  });
});

afterAll(async () => {
  await Promise.all([log, client, server].map((part) => part?.close()));
  await kafka?.stop('SIGKILL');
  warnings.mockRestore();
  rmSync(dir, { recursive: true });
});

it('fails clearly while the broker is down, and resumes from the commit when it is back', async () => {
  await carriesRowsAndQuestions(1);
  await following.commit(0, 1);
  await kafka.stop('SIGKILL');
  await expect(publish(2)).rejects.toMatchObject({ status: 503, code: 'kafka-unavailable' });
  await expect(client.ask('echo', 0)).rejects.toMatchObject({ status: 503, code: 'oracle-unavailable' });
  await until(() => !server.connected);

  await kafka.restart();
  await carriesRowsAndQuestions(2);
  expect(seqs.filter((seq) => seq === 1)).toEqual([1]);
});

it('carries on when the cluster is replaced by an empty one', async () => {
  await carriesRowsAndQuestions(3);
  await following.commit(0, 3);
  await kafka.restart({ wipe: true });
  await carriesRowsAndQuestions(4);
  expect(server.connected).toBe(true);
});
