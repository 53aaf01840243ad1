import { Problem } from '../../contracts/problems';
import {
  DESCRIBE_CREDENTIAL,
  HOLD_LEASE,
  question,
  RELEASE_LEASE,
  VERDICTS,
} from '../../contracts/questions';
import type { ServiceName } from '../../contracts/routes';
import { Answers, Questions, ServiceSeal } from '.';

const SLOW = question<string, string>('capture', 'slow');
const TOKEN = 'the token of the operator';
const lease = { workspaceId: 'canary', leaseId: 'lease', version: 1 };

/** A service in another process. `send` carries each message to it. */
function remote(service: ServiceName, itsSeal = new ServiceSeal(TOKEN)) {
  const answers = new Answers();
  const deliver = (name: string, sealed: string) => answers.sealedHandlers(service, itsSeal)[name](sealed);
  const send = jest.fn((name, sealed, _key) => deliver(name, sealed));
  const transports = { [service]: { ask: send } };
  return {
    answers,
    deliver,
    send,
    questions: new Questions(new Answers(), { transports, seal: new ServiceSeal(TOKEN) }),
  };
}

it('waits for work that outlasts its question, and begins it only once', async () => {
  const { answers, deliver, send, questions } = remote('capture');
  let finish;
  const handler = jest.fn(
    (text) => new Promise<string>((resolve) => (finish = () => resolve(`${text} done`))),
  );
  answers.on(SLOW, handler);
  // The work ends only after a question about it has been answered.
  send.mockImplementation((name, sealed) => deliver(name, sealed).finally(() => finish()));

  expect(await questions.ask(SLOW, 'page')).toBe('page done');
  expect(send).toHaveBeenCalledTimes(2);
  expect(handler).toHaveBeenCalledTimes(1);
  // Any other replica would begin it again.
  const keys = send.mock.calls.map(([, , key]) => key);
  expect(keys).toEqual([expect.any(String), keys[0]]);
});

it('asks for a lease once, of any replica, however long the answer takes', async () => {
  const { answers, send, questions } = remote('policy');
  answers.on(HOLD_LEASE, () => new Promise((resolve) => setTimeout(resolve, 2200, { granted: true })));
  expect(await questions.ask(HOLD_LEASE, lease)).toEqual({ granted: true });
  expect(send.mock.calls).toEqual([[HOLD_LEASE.name, expect.any(String), undefined]]);
});

it('seals a question so that it can be neither read nor passed off as another', async () => {
  const { answers, deliver, send, questions } = remote('policy');
  answers.on(HOLD_LEASE, async () => ({ granted: true }));
  answers.on(RELEASE_LEASE, async () => ({ released: true }));
  await questions.ask(HOLD_LEASE, lease);
  const [[, sealed]] = send.mock.calls;
  expect(sealed + Buffer.from(sealed, 'base64').toString()).not.toContain('canary');
  await expect(deliver(RELEASE_LEASE.name, sealed)).rejects.toMatchObject({ code: 'not-a-service' });
});

describe('a refusal', () => {
  const refuse = () => Promise.reject(new Problem(404, 'not-found', 'There is no such thing.'));

  it('keeps its code', async () => {
    const { answers, questions } = remote('vault');
    answers.on(DESCRIBE_CREDENTIAL, refuse);
    const asked = questions.ask(DESCRIBE_CREDENTIAL, { workspaceId: 'id', name: 'key' });
    await expect(asked).rejects.toMatchObject({ status: 404, code: 'not-found' });
  });

  it('of a verdict counts as no answer', async () => {
    const { answers, questions } = remote('policy');
    answers.on(VERDICTS, refuse);
    await expect(questions.ask(VERDICTS, { workspaceId: 'id', subjects: [] })).rejects.toMatchObject({
      status: 503,
      code: 'policy-unavailable',
      message: 'The policy service did not answer: There is no such thing.',
    });
  });
});

it('counts a lease under a token that the asker lacks as no answer, and not as a fault of its client', async () => {
  const { answers, questions } = remote('policy', new ServiceSeal('a newer token', TOKEN));
  answers.on(HOLD_LEASE, async () => ({ granted: true }));
  await expect(questions.ask(HOLD_LEASE, lease)).rejects.toMatchObject({
    status: 503,
    code: 'policy-unavailable',
  });
});
