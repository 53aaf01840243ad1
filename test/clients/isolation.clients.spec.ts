import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { Laptop } from '../support';
import { CLIENTS, play } from './harness';
import { currentNetwork } from './harness/isolation';
import { runnerProgram } from './harness/play';

const laptop = new Laptop();
afterAll(() => laptop.dispose());

test.each(CLIENTS)(
  '$name runs in another network, with a scratch home and none of our environment',
  async (client) => {
    process.env.WEIR_TEST_OF_THE_USER = 'inherited';
    const cwd = laptop.mkdir(client.name);
    const command = 'echo "$HOME ${WEIR_TEST_OF_THE_USER:-cleared} $(readlink /proc/self/ns/net)" > seen';
    await play(client, laptop.home, [
      { cwd, prompt: 'Look around.', steps: [{ do: 'shell', command }], answer: 'Done.' },
    ]);
    const seen = readFileSync(`${cwd}/seen`, 'utf8').trim().split(' ');
    expect(seen).toEqual([laptop.home, 'cleared', expect.stringMatching(/^net:/)]);
    expect(seen[2]).not.toBe(currentNetwork());
  },
);

// These two have no turns, so that no client would start if the refusal failed.
test("refuses to run in its caller's network", () => {
  const input = JSON.stringify({
    client: 'codex',
    home: laptop.home,
    turns: [],
    outerNetwork: currentNetwork(),
  });
  expect(spawnSync(process.execPath, [runnerProgram()], { input, encoding: 'utf8' })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('Error: A client runs only in a network namespace of its own'),
  });
});

test('refuses a home that is no scratch directory', async () => {
  await expect(play(CLIENTS[0], laptop.mkdir('own'), [])).rejects.toThrow('own is none');
});
