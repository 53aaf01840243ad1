import type { ServerResponse } from 'node:http';
import type { Received } from '../../libs/shared/src/platform/egress/mock-server.fixture';
import { DIARY, newScene, row, type Scene, WORK } from '../promises/scene';
import { type Embedded, eventually } from '../support';
import { rowsIn } from './receivers/receiver';

/** A running Weir, and a webhook that answers as a test says. */
export interface HookStage {
  deployment: Embedded;
  origin: string;
  received: Received[];
  answer(reply: ServerResponse): unknown;
}

export const textsSent = ({ received }: HookStage) =>
  received.flatMap(({ body }) => rowsIn(body)).map(({ text }) => text);

export function breaker(stage: HookStage) {
  let scene: Scene;
  const answer = (status: number, headers = {}) =>
    void (stage.answer = (reply) => reply.writeHead(status, headers).end());
  const nextTryInMs = () =>
    eventually(async () => {
      const { nextTryAt } = (await scene.status()).waiting;
      expect(nextTryAt).not.toBeNull();
      return Date.parse(nextTryAt) - Date.now();
    });

  beforeEach(async () => {
    scene = await newScene(stage);
    await scene.addSink({ target: stage.origin });
  });
  afterEach(() => scene.api.call('DELETE', '/v1/sinks/archive'));

  it('says why it waits, and resumes by itself with every row', async () => {
    answer(500);
    await scene.post(row(WORK, 'first'));
    await eventually(() => expect(textsSent(stage)).toEqual(['first', 'first']));
    await scene.post(row(WORK, 'second'));
    expect(await scene.status()).toMatchObject({
      state: 'waiting',
      waiting: { reason: expect.stringContaining('answered 500') },
    });
    answer(200);
    await scene.caughtUp();
    expect(textsSent(stage).slice(-2)).toEqual(['first', 'second']);
  });

  it('keeps to Retry-After within a bound, until an export gets through', async () => {
    answer(429, { 'retry-after': '86400' });
    await scene.post(row(WORK, 'first'));
    const wait = await nextTryInMs();
    expect([wait > 10 * 60_000, wait <= 15 * 60_000]).toEqual([true, true]);
    await scene.post(row(WORK, 'second'));
    expect((await scene.weir.run('status')).stdout).toMatch(/answered 429.*\nIt tries again in \d+ s/);
    expect(textsSent(stage)).toEqual(['first']);

    answer(200);
    await scene.export();
    await scene.post(row(WORK, 'third'));
    await scene.caughtUp();
    expect(textsSent(stage)).toEqual(['first', 'first', 'second', 'third']);
  });

  it('keeps the rows of a failed backfill for the next, and is not counted as read back', async () => {
    await scene.restrict(DIARY);
    await scene.post(row(DIARY, 'diary'), row(WORK, 'work'));
    await scene.export();
    await scene.lift(DIARY);
    answer(500);
    expect((await scene.backfill()).failed).toHaveLength(1);
    answer(200);
    expect([(await scene.backfill()).rows, (await scene.backfill()).rows]).toEqual([1, 0]);
    expect(textsSent(stage)).toEqual(['work', 'diary', 'diary']);

    expect(await scene.api.call('POST', '/v1/receipts/verify')).toEqual({
      checked: 0,
      failed: [],
      unread: [{ sink: 'archive', receipts: 2 }],
    });
    expect((await scene.weir.run('receipts', 'verify')).stdout).toContain('archive cannot be read back');
  });
}
