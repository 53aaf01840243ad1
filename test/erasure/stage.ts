import { randomBytes } from 'node:crypto';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SHORT_WAITS, TRAPPED } from '../faults/traps';
import { Cluster, type Deployment, Embedded, eventually, scratchDirectory } from '../support';

export const canary = (name: string) => `${name}-${randomBytes(6).toString('hex')}`;

/** Where a kill falls, as a pattern for the step that was about to be saved as the next. */
export const HALF_WAY = {
  found: '"stage":"remove"',
  removed: '"stage":"find","after"',
  scrubbed: '"stage":"release"',
  released: '"stage":"forget"',
  forgotten: '"stage":"purge"',
  purged: '"stage":"done"',
  handedOver: '"stage":"stop"',
  halfEmptied: '"service":2',
};

export function trapIn(directory: string) {
  const file = join(directory, 'trap');
  const preload = `--require ${JSON.stringify(join(__dirname, 'kill.preload.js'))}`;
  return {
    env: { NODE_OPTIONS: `${TRAPPED.NODE_OPTIONS} ${preload}`, WEIR_TEST_ERASURE_TRAP: file },
    set: (moment: string) => writeFileSync(file, moment),
    hasSprung: () => !existsSync(file),
  };
}

export interface Stage {
  deployment: Deployment;
  /** Kills the policy service at a moment of the erasure that `request` begins, and starts it again. */
  killDuring(moment: string, request: () => Promise<unknown>, whileDead?: () => Promise<void>): Promise<void>;
}

/** Starts before the file's tests, and stops after them. */
export function stageOf(mode: Deployment['mode']): Stage {
  const directory = scratchDirectory();
  const trap = trapIn(directory);
  const stage = {
    async killDuring(moment, request, whileDead) {
      const { deployment } = stage;
      trap.set(moment);
      await expect(request()).rejects.toThrow();
      await eventually(() => expect(trap.hasSprung()).toBe(true));
      await (deployment instanceof Cluster
        ? deployment.services.kill('policy')
        : (deployment as Embedded).kill());
      await whileDead?.();
      await (deployment instanceof Cluster
        ? deployment.services.start('policy')
        : (deployment as Embedded).restart());
    },
  } as Stage;
  beforeAll(async () => {
    stage.deployment = await (mode === 'cluster'
      ? Cluster.start({ env: { ...trap.env, ...SHORT_WAITS } })
      : Embedded.start(trap.env));
  });
  afterAll(async () => {
    await stage.deployment?.stop();
    rmSync(directory, { recursive: true });
  });
  return stage;
}
