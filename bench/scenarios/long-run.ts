import { randomUUID } from 'node:crypto';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Receipt } from '@weir/shared/contracts/api';
import { Weir } from '../../libs/client/src';
import { Machine } from '../machine';
import { expectCount, medians, megabytes, report, type Scenario, seconds } from '../scenario';

const LENGTHS = [10_000, 100_000, 1_000_000];
const BATCH_STEPS = 500;

/** One episode, whose steps are about 1 KB, each like no other, and have a reward. */
function record(machine: Machine, steps: number): Promise<string> {
  return machine.whileRunning(['serve', '--port', '0', '--json'], async (server) => {
    const url = (): string | undefined => /"url": ?"(.+?)"/.exec(server.output())?.[1];
    await server.until('its address', () => url() !== undefined);
    const token = readFileSync(join(machine.home, 'weir', 'operator.token'), 'utf8').trim();
    const weir = new Weir({ url: url()!, token });
    const manifest = await weir.publishManifest({ name: 'bench', version: '1', packs: [] });
    const run = await weir.startRun({ manifest });
    const episode = await run.startEpisode();
    const screen = (): string[] => Array.from({ length: 25 }, () => randomUUID());
    for (let sent = 0; sent < steps; sent += BATCH_STEPS)
      await episode.steps(
        Array.from({ length: BATCH_STEPS }, () => ({ observation: screen(), reward: 0.5 })),
      );
    return run.id;
  });
}

/** `weir run export` in a process of its own, start-up included. With `--mb 2000` or more, also a million steps. */
export const longRun: Scenario = async (scratch, options) => {
  for (const steps of LENGTHS.slice(0, options.megabytes >= 2000 ? 3 : 2)) {
    const machine = new Machine(scratch);
    const run = await record(machine, steps);
    const figures = await medians(async () => {
      await machine.weir('sink', 'add', 'runs', machine.sink, '--paused');
      const { stdout, ...usage } = await machine.weir('run', 'export', run, '--sink', 'runs', '--json');
      const [{ rows, byteCount }] = JSON.parse(stdout) as [Receipt];
      // The starts of the run and of its episode are rows too.
      expectCount('rows exported', rows, 2 * steps + 2);
      const idle = await machine.weir('sink', 'remove', 'runs', '--yes');
      rmSync(machine.sink, { recursive: true });
      return { ...usage, byteCount, idleBytes: idle.peakBytes };
    });
    const { byteCount, peakBytes, idleBytes } = figures;
    report(
      `${steps} steps, ${megabytes(byteCount)}`,
      seconds(figures.seconds),
      `${megabytes(peakBytes)} peak`,
      `${megabytes(idleBytes)} for a command that reads no row`,
    );
    machine.remove();
  }
};
