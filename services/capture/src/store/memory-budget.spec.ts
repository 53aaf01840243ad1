import { PassThrough } from 'node:stream';
import fc from 'fast-check';
import { LIMITS, MemoryBudget, SMALL_BYTES, TURNS } from './memory-budget';

const MIB = 1024 * 1024;
const CHUNK = Buffer.alloc(SMALL_BYTES);
const pass = (ms = 0) => jest.advanceTimersByTimeAsync(ms);

/** A request whose work goes on, once its body is read, until `finish`. */
function open(budget: MemoryBudget, id: string, chunks: AsyncIterable<Buffer>, declaredBytes = 0) {
  const request = { id, read: 0, state: 'reading', finish: () => {} };
  budget
    .hold({ id, name: id, partitions: 1 }, { chunks, declaredBytes }, async (body) => {
      for await (const chunk of body) request.read += chunk.length;
      request.state = 'read';
      await new Promise<void>((resolve) => (request.finish = resolve));
    })
    .then(
      () => (request.state = 'stored'),
      ({ code }) => (request.state = code),
    );
  return request;
}

async function* sent(bytes: number, then?: () => AsyncIterable<Buffer>) {
  for (let left = bytes; left > 0; left -= CHUNK.length) yield CHUNK.subarray(0, left);
  if (then) yield* then();
}

const silence = () => new PassThrough();
const every = (ms: number, bytes: number) =>
  async function* () {
    for (let count = 0; count < 200; count++) {
      await new Promise((resolve) => setTimeout(resolve, ms));
      yield CHUNK.subarray(0, bytes);
    }
  };

beforeEach(() => void jest.useFakeTimers({ doNotFake: ['nextTick'] }));
afterEach(() => void jest.useRealTimers());

it('holds a bounded number of bytes, and gets every request through', async () => {
  const requests = fc.array(
    fc.tuple(fc.constantFrom(...'abcd'), fc.integer({ min: 1, max: 128 }), fc.boolean()),
    {
      maxLength: 16,
      size: 'max',
    },
  );
  const property = fc.asyncProperty(requests, fc.nat(), async (asked, pick) => {
    const budget = new MemoryBudget();
    const all = asked.map(([id, mib, declares]) =>
      open(budget, id, sent(mib * MIB), declares ? mib * MIB : 0),
    );
    for (let left = all.length; left > 0; left--) {
      await pass();
      const held = all.filter(({ state }) => state !== 'stored');
      const bound = LIMITS.process.waitAt + TURNS * 128 * MIB + held.length * SMALL_BYTES;
      expect(held.reduce((bytes, { read }) => bytes + read, 0)).toBeLessThanOrEqual(bound);
      const ready = held.filter(({ state }) => state === 'read');
      ready[pick % ready.length]!.finish();
    }
    await pass();
    expect(all.map(({ state, read }) => [state, read])).toEqual(
      asked.map(([, mib]) => ['stored', mib * MIB]),
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 15 });
});

it("lets small requests, and another workspace's large one, past large ones that wait", async () => {
  const budget = new MemoryBudget();
  const large = [1, 2, 3].map(() => open(budget, 'a', sent(100 * MIB)));
  await pass();
  const others = [open(budget, 'a', sent(SMALL_BYTES)), open(budget, 'b', sent(100 * MIB))];
  await pass();
  expect(large.map(({ state }) => state).sort()).toEqual(['read', 'reading', 'reading']);
  expect(others.map(({ state }) => state)).toEqual(['read', 'read']);
});

it('gives a free turn to the workspace that has not just had one', async () => {
  const budget = new MemoryBudget();
  const all = [];
  for (const id of 'abac') {
    all.push(open(budget, id, sent(100 * MIB)));
    await pass();
  }
  all[0].finish();
  await pass();
  expect(all.map(({ state }) => state)).toEqual(['stored', 'read', 'reading', 'read']);
});

it.each([
  ['stops', silence],
  ['trickles', every(200, 1)],
])('takes the turn from a sender that %s, only when another workspace needs it', async (_, rest) => {
  const budget = new MemoryBudget();
  const slow = open(budget, 'a', sent(33 * MIB, rest));
  await pass();
  const steady = open(budget, 'b', sent(33 * MIB, every(100, SMALL_BYTES)));
  await pass(10_000);
  expect(slow.state).toBe('reading');

  const third = open(budget, 'c', sent(100 * MIB));
  await pass(1000);
  expect([slow.state, steady.state, third.state]).toEqual(['body-too-slow', 'reading', 'read']);
});

it('refuses a workspace that keeps too many small requests open, until those have been silent for a minute', async () => {
  const budget = new MemoryBudget();
  const stalled = Array.from({ length: LIMITS.workspace.refuseAt / SMALL_BYTES }, () =>
    open(budget, 'a', sent(SMALL_BYTES, silence)),
  );
  await pass();
  const [own, other] = [open(budget, 'a', sent(100)), open(budget, 'b', sent(100))];
  await pass(60_000);
  const later = open(budget, 'a', sent(100));
  await pass();
  expect([own, other, stalled[0], later].map(({ state }) => state)).toEqual([
    'too-many-at-once',
    'read',
    'body-too-slow',
    'read',
  ]);
});

it('refuses only the workspaces that crowd a full process', async () => {
  const budget = new MemoryBudget();
  const crowd = Array.from({ length: LIMITS.process.refuseAt / SMALL_BYTES + 1 }, (_, at) =>
    open(budget, 'abc'[at % 3], sent(SMALL_BYTES)),
  );
  await pass();
  const other = open(budget, 'd', sent(100));
  await pass();
  expect([crowd.at(-2).state, crowd.at(-1).state, other.state]).toEqual(['read', 'too-many-at-once', 'read']);
});
