import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Laptop } from '../support';
import { play } from './harness';
import { codex } from './harness/clients/codex';
import { CLEAN_ENVIRONMENT, isolated } from './harness/isolation';

const laptop = new Laptop();
afterAll(() => laptop.dispose());

/** As an editor does it. No model is asked. */
async function rename(threadId: string, names: string[]) {
  const program = join(process.env.WEIR_TEST_CLIENTS!, '.bin/codex');
  const server = spawn('unshare', isolated(program, 'app-server'), {
    cwd: laptop.home,
    env: { ...CLEAN_ENVIRONMENT, HOME: laptop.home },
    stdio: ['pipe', 'pipe', 'ignore'],
    timeout: 60_000,
    killSignal: 'SIGKILL',
  });
  const closed = once(server, 'close');
  const requests = [
    { method: 'initialize', params: { clientInfo: { name: 'test', version: '1' } } },
    ...names.map((name) => ({ method: 'thread/name/set', params: { threadId, name } })),
  ];
  const send = (id: number) =>
    id < requests.length
      ? server.stdin.write(`${JSON.stringify({ id, ...requests[id] })}\n`)
      : server.stdin.end();
  send(0);
  for await (const line of createInterface(server.stdout)) {
    const { id, error } = JSON.parse(line);
    expect(error).toBeUndefined();
    if (id !== undefined) send(id + 1);
  }
  await closed;
}

test('titles a Codex thread with the name that it was given last', async () => {
  const turn = { cwd: laptop.mkdir('shop'), prompt: 'Say hello.', steps: [], answer: 'Hello.' };
  const [session] = (await play(codex, laptop.home, [turn])).sessions;
  await rename(session, ['First', 'Second']);
  expect(await laptop.json('import')).toMatchObject({ rejected: [], pending: 0 });
  expect(await laptop.json('sessions')).toMatchObject([{ session, title: 'Second' }]);
});
