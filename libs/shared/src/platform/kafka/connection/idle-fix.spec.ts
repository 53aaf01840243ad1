import RequestQueue from 'kafkajs/src/network/requestQueue';
import './idle-fix';

const newQueue = () => new RequestQueue({ requestTimeout: 1000, logger: { debug() {} } });

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

it('leaves no timer on an idle connection', () => {
  newQueue().checkPendingRequests();
  expect(jest.getTimerCount()).toBe(0);
});

it('still sends a request that a broker has throttled', () => {
  const queue = newQueue();
  const sendRequest = jest.fn();
  queue.maybeThrottle(200);
  queue.push({ entry: { correlationId: 1 }, expectResponse: true, sendRequest });
  expect(sendRequest).not.toHaveBeenCalled();
  jest.advanceTimersByTime(200);
  expect(sendRequest).toHaveBeenCalledTimes(1);
});
