import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startEmbedded } from '../../apps/server/src';
import { DirStore } from '../../services/exporter/src/sinks/dir/dir-store';
import { DIARY, row, sceneOf, WORK } from '../promises/scene';
import { Api, Command, eventually, scratchDirectory } from '../support';

const home = scratchDirectory();
const operatorToken = 'the-operators-token';
let server;

beforeAll(async () => {
  const address = { host: '127.0.0.1', port: 0 };
  server = await startEmbedded({
    home,
    operatorToken,
    transcriptRoots: [],
    deliversInBackground: true,
    ...address,
  });
});

afterAll(async () => {
  await server?.close();
  rmSync(home, { recursive: true });
});

it('6. ends the permit of a destination that retries by itself, before the rule change returns', async () => {
  const api = new Api(server.url, operatorToken);
  const scene = sceneOf({
    name: 'default',
    api,
    weir: new Command({}, home),
    target: (sink) => join(home, sink),
  });
  const history: string[] = [];
  let attempts = 0;
  // As a remote store's client would: each attempt sends the bytes, and none succeeds.
  jest.spyOn(DirStore.prototype, 'create').mockImplementationOnce(async (_, content, permit) => {
    expect(Buffer.concat(content).includes('canary')).toBe(true);
    permit.signal.addEventListener('abort', () => history.push('permit ended'));
    for (; ; await sleep(10), attempts++) permit.check();
  });
  await scene.post(row(DIARY, 'canary'), row(WORK, 'control'));
  await scene.addSink();
  await eventually(() => expect(attempts).toBeGreaterThan(3));

  await scene.restrict(DIARY);
  history.push('rule set');
  await scene.caughtUp();
  expect(history).toEqual(['permit ended', 'rule set']);
  await scene.expectExactly(['control']);
});
