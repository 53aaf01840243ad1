import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { mockServer } from '../../libs/shared/src/platform/egress/mock-server.fixture';
import { newScene, row, WORK } from '../promises/scene';
import { type Cluster, eventually } from '../support';

const MIB = 1024 * 1024;

export function memoryBehindDeadSinks(stage: { deployment: Cluster }) {
  const residentBytes = () =>
    1024 *
    Number(execFileSync('ps', ['-o', 'rss=', '-p', String(stage.deployment.services.pid('exporter'))]));

  it('13. memory stays flat, and each try sends one batch whatever the number of partitions', async () => {
    const scene = await newScene(stage);
    let isDead = false;
    let tries = 0;
    const receiver = await mockServer((request, reply) => {
      request.resume().on('end', () => {
        if (!isDead) return reply.end();
        if (request.url === '/hangs') return;
        tries++;
        reply.writeHead(503, { 'retry-after': '600' }).end();
      });
    });
    const sinks = ['refuses', 'hangs'];
    const text = randomBytes(0.75 * MIB).toString('base64');
    const post = async (mebibytes) => {
      for (let sent = 0; sent < mebibytes; sent += 8)
        await scene.post(...[...'abcdefgh'].map((session) => row(WORK, text, { session })));
    };
    try {
      for (const name of sinks) await scene.addSink({ target: `${receiver.origin}/${name}` }, name);
      isDead = true;
      await post(64);
      await eventually(async () => expect((await scene.status('refuses')).waiting.nextTryAt).not.toBeNull());
      const before = residentBytes();
      await post(128);
      await sleep(2000);
      // Each of the two would hold 96 MiB more, if it kept what the log brings.
      expect(residentBytes() - before).toBeLessThan(64 * MIB);

      // Only now, because a new sink's group reads the whole topic and leaves garbage of its own.
      await scene.addSink({ from: 'now' });
      await scene.post(row(WORK, 'control'));
      await scene.caughtUp();
      expect(scene.texts()).toEqual(['control']);

      expect(tries).toBe(1);
      expect((await scene.api.call('POST', '/v1/exports', { sink: 'refuses' })).failed).toHaveLength(1);
      expect(tries).toBe(2);
    } finally {
      for (const name of sinks) await scene.api.request('DELETE', `/v1/sinks/${name}`);
      await receiver.close();
    }
  });
}
