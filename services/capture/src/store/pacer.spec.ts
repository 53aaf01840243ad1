import { setImmediate as nextTurn } from 'node:timers/promises';
import { Pacer } from './pacer';

const MIB = 1024 * 1024;
const [noisy, quiet] = ['noisy', 'quiet'].map((name) => ({ id: name, name, partitions: 1 }));

it("reads a quiet workspace's rows ahead of all that a busy one has waiting, and loses none of those", async () => {
  const pacer = new Pacer();
  const order: (number | string)[] = [];
  const flood = Array.from({ length: 20 }, (_, at) => pacer.read(noisy, 2 * MIB, () => order.push(at)));
  await nextTurn();
  await pacer.read(quiet, 100, () => order.push('quiet'));
  await Promise.all(flood);
  expect(order.indexOf('quiet')).toBeLessThan(4);
  expect(order.filter((one) => one !== 'quiet')).toEqual([...flood.keys()]);
});

it('goes on with a workspace after one of its requests is refused', async () => {
  const pacer = new Pacer();
  const parse = jest.fn();
  const refused = pacer.read(noisy, 2 * MIB, () => JSON.parse('{'));
  await Promise.all([expect(refused).rejects.toThrow(), pacer.read(noisy, 2 * MIB, parse)]);
  expect(parse).toHaveBeenCalledTimes(1);
});

it("does one piece of a busy workspace's work at a time, compression included", async () => {
  const pacer = new Pacer();
  const work = jest.fn(() => new Promise(() => {}));
  for (let count = 0; count < 3; count++) void pacer.read(noisy, 2 * MIB, work);
  for (let count = 0; count < 5; count++) await nextTurn();
  expect(work).toHaveBeenCalledTimes(1);
});

describe('a busy workspace', () => {
  let [pacer, now] = [new Pacer(), 0];
  beforeEach(async () => {
    [pacer, now] = [new Pacer(), 0];
    jest.spyOn(performance, 'now').mockImplementation(() => now);
    await pacer.read(noisy, 2 * MIB, () => {});
  });
  afterEach(() => void jest.restoreAllMocks());

  it("neither reads nor stores while a quiet one's rows are on their way", async () => {
    await pacer.giveWay(quiet);
    const work = jest.fn(async () => {});
    const waiting = [pacer.read(noisy, MIB, work), pacer.store(noisy, work)];
    await pacer.store(quiet, async () => void (now += 50));
    now += 50;
    await nextTurn();
    expect([work.mock.calls.length, pacer.pausedMs(noisy.id), pacer.pausedMs(quiet.id)]).toEqual([0, 10, 0]);

    now += 10;
    await Promise.all(waiting);
    expect(work).toHaveBeenCalledTimes(2);
  });

  it('is never paused when it is alone, or beside another busy one', async () => {
    const other = { ...quiet, id: 'other' };
    await pacer.read(other, 2 * MIB, () => {});
    for (const workspace of [noisy, other]) await pacer.store(workspace, async () => {});
    expect([noisy, other].map(({ id }) => pacer.pausedMs(id))).toEqual([0, 0]);
  });

  it.each([1, 10, 55])('keeps about half of the time when quiet rows come every %i ms', async (everyMs) => {
    let freeMs = 0;
    for (; now < 20_000; now++) {
      if (now % everyMs === 0) await pacer.giveWay(quiet);
      if (pacer.pausedMs(noisy.id) > 0) continue;
      if (freeMs++ % 50 === 0) await pacer.read(noisy, 2 * MIB, () => {});
    }
    expect(freeMs / now).toBeCloseTo(0.5, 1);
  });
});
