import { eventually, hold } from '../../row-log/log.fixture';
import { Problem } from '../../../contracts/problems';
import { capturedWarnings, closedAfterEach, testSettings } from '../kafka.fixture';
import { KafkaQuestions } from './kafka-questions';
import { MAX_QUESTION_BYTES } from './question-topics';
import { serveQuestions } from './serve-questions';
import { HOLD_LEASE, type Question, RELEASE_LEASE, VERDICTS } from '../../../contracts/questions';
import { Answers, Questions, ServiceSeal } from '../../questions';

const closing = closedAfterEach();
const warnings = capturedWarnings();
let settings;
beforeEach(() => void (settings = testSettings()));

const echo = async (payload) => payload;
const serve = async (handlers) => closing(await serveQuestions(settings, 'oracle', { echo, ...handlers }));
const newClient = () => closing(new KafkaQuestions(settings, 'oracle'));
const unavailable = (words) => ({
  status: 503,
  code: 'oracle-unavailable',
  message: expect.stringMatching(`^The oracle service did not answer: .*${words}`),
});

it('carries any JSON unchanged', async () => {
  await serve({});
  const client = newClient();
  const awkward = { text: 'half \ud83d, nul \0, \u2028 é'.repeat(20_000) };
  for (const payload of [awkward, { key: 'k', value: 'v' }, '{"a":1}', '', 0, false, null, []]) {
    expect(await client.ask('echo', payload)).toEqual(payload);
  }
  expect(warnings()).toBe('');
});

it('answers others while slow questions are open on every partition', async () => {
  const slow = hold();
  await serve({ slow: () => slow.wait().then(() => 'slow') });
  const client = newClient();
  const open = Array.from({ length: 16 }, () => client.ask('slow', null));
  expect(await client.ask('echo', 'quick')).toBe('quick');
  slow.release();
  expect(await Promise.all(open)).toEqual(Array(16).fill('slow'));
});

it('gives each of more clients than partitions its own replies, as others come and go', async () => {
  await Promise.all([serve({}), serve({})]);
  const steady = newClient();
  const visits = Array.from({ length: 12 }, async (_, visitor) => {
    const client = newClient();
    const answers = [await client.ask('echo', visitor), await steady.ask('echo', `during ${visitor}`)];
    await client.close();
    expect([...answers, await steady.ask('echo', -1)]).toEqual([visitor, `during ${visitor}`, -1]);
  });
  await Promise.all(visits);
});

it('takes questions with one key to one replica, and others to each in turn', async () => {
  await Promise.all(['one', 'two'].map((name) => serve({ who: async () => name })));
  const client = newClient();
  const answerers = async (key?: string) =>
    new Set(await Promise.all(Array.from({ length: 8 }, () => client.ask('who', null, key)))).size;
  await eventually(async () => expect(await answerers()).toBe(2));
  expect(await answerers('key')).toBe(1);
});

it('reports failed questions without their content, and goes on asking', async () => {
  await serve({
    refuse: () => Promise.reject(new Problem(404, 'not-found', 'There is no such workspace.')),
    crash: (text) => Promise.reject(new TypeError(text)),
    cut: () => Promise.reject(new Error('Connection terminated unexpectedly')),
    flood: async () => 'x'.repeat(MAX_QUESTION_BYTES),
  });
  const client = newClient();
  for (const [name, payload, words] of [
    ['refuse', 0, 'There is no such workspace\\.$'],
    ['crash', 'canary', 'it failed with TypeError\\.$'],
    ['cut', 0, 'The database cannot be reached'],
    ['toString', 0, 'does not know this question'],
    ['flood', 0, 'the answer is over the limit'],
    ['echo', 'x'.repeat(MAX_QUESTION_BYTES), 'the question is over the limit'],
  ]) {
    await expect(client.ask(name, payload)).rejects.toMatchObject(unavailable(words));
  }
  expect(await client.ask('echo', 1)).toBe(1);
  expect(warnings()).toMatch(/^\S+ The question "crash" failed with TypeError.\n$/);
});

it('stops asking an absent service, which on its return answers only what is still wanted', async () => {
  const client = newClient();
  const unanswered = Array.from({ length: 8 }, () =>
    expect(client.ask('note', 'stale')).rejects.toMatchObject(unavailable('no reply came')),
  );
  await Promise.all(unanswered);
  await expect(client.ask('note', 'stale')).rejects.toMatchObject(unavailable('went unanswered'));
  // The breaker lets this one through a second later, so the first eight are well past their time.
  await eventually(() => expect(client.ask('echo', 0)).rejects.toMatchObject(unavailable('no reply came')));

  const noted = new Set();
  await serve({ note: async (text) => void noted.add(text) });
  let besideTheTrial;
  await eventually(async () => {
    const [trial, other] = await Promise.allSettled([1, 2].map(() => client.ask('note', 'fresh')));
    expect(trial.status).toBe('fulfilled');
    besideTheTrial = other.status;
  });
  expect(besideTheTrial).toBe('fulfilled');
  for (let partition = 0; partition < 8; partition++) await eventually(() => client.ask('note', 'fresh'));
  expect([...noted]).toEqual(['fresh']);
});

it("carries the policy service's questions", async () => {
  const seal = new ServiceSeal('the token of the operator');
  const answers = new Answers();
  const asked: Question[] = [VERDICTS, HOLD_LEASE, RELEASE_LEASE];
  for (const question of asked) answers.on(question, async (payload) => ({ name: question.name, payload }));
  closing(await serveQuestions(settings, 'policy', answers.sealedHandlers('policy', seal)));
  const policy = closing(new KafkaQuestions(settings, 'policy'));
  const questions = new Questions(new Answers(), { transports: { policy }, seal });
  const payload = { workspaceId: 'id' };
  for (const question of asked)
    expect(await questions.ask(question, payload)).toEqual({ name: question.name, payload });
});
