import { ServiceSeal } from '../vault';
import { step, Switchboard } from '.';

const SLOW = step<string, string>('slow');
const seal = new ServiceSeal('the token of the operator');

it('waits for a step that outlasts its question, and begins it only once', async () => {
  const capture = new Switchboard({ questions: {}, seal });
  let finish;
  const handler = jest.fn(
    (text) => new Promise<string>((resolve) => (finish = () => resolve(`${text} done`))),
  );
  capture.on('capture', SLOW, handler);

  // The step ends only after a question about it has been answered.
  const ask = jest.fn((_, sealed, _key) => capture.answer(sealed).finally(() => finish()));
  const policy = new Switchboard({ questions: { capture: { ask } }, seal });

  expect(await policy.ask('capture', SLOW, 'page')).toBe('page done');
  expect(ask).toHaveBeenCalledTimes(2);
  expect(handler).toHaveBeenCalledTimes(1);
  // Any other replica would begin it again.
  const keys = ask.mock.calls.map(([, , key]) => key);
  expect(keys).toEqual([expect.any(String), keys[0]]);
});
