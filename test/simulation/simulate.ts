import { hash } from 'node:crypto';
import { KeyedSemaphore } from '@weir/shared/platform/tasks';
import { dirKind } from '../../services/exporter/src/sinks/dir/dir-kind';
import { s3Kind } from '../../services/exporter/src/sinks/s3/s3-kind';
import { webhookKind } from '../../services/exporter/src/sinks/webhook/webhook-kind';
import { check, type Verdict } from '../checker';
import type { Bug } from './bugs';
import type { Postgres } from './engine/postgres';
import { replace, virtualise, wrap } from './engine/virtual-globals';
import { spyOnRaces } from './spies';
import { Story } from './story';
import { Disk } from './world/disk';
import { Receivers } from './world/receivers';
import { World } from './world/world';

export interface Outcome {
  violations: { kind: string; message: string }[];
  rows: Verdict['rows'];
  hits: World['hits'];
  trace: string[];
  /** Of the trace and the history. */
  digest: string;
}

export async function simulate(seed: number, postgres: Postgres, bug?: Bug): Promise<Outcome> {
  await postgres.empty();
  const world = new World(seed);
  const { scheduler } = world;
  const receivers = new Receivers(world);
  const disk = new Disk(world, receivers);
  // A few rows then make several batches.
  const batchBytes = world.random.pick([undefined, 1, 600]);
  const crash = (error: Error): void => world.complain('unexpected-error', `Uncaught: ${error.stack}`);
  process.on('unhandledRejection', crash);
  const undoings = [
    () => void process.off('unhandledRejection', crash),
    virtualise(scheduler, seed),
    replace(process.stderr, {
      write: (line: string) => world.note(`logs ${line.replace(/^\S+ /, '').trim()}`),
    }),
    ...[dirKind, s3Kind, webhookKind].map((kind) => replace(kind, { batchBytes })),
    // A module's own variables are the one thing that the processes here would share.
    wrap(KeyedSemaphore, 'run', (real, [name, ...rest]) =>
      real(`${scheduler.current.name} ${name}`, ...rest),
    ),
    disk.mount(),
    ...spyOnRaces(world),
    ...(bug ? [bug.plant()] : []),
  ];

  let verdict: Verdict = { violations: [], rows: { owed: 0, withheld: 0, exposed: 0, arrived: 0 } };
  try {
    await scheduler.run(
      async () => void (verdict = check(await new Story(world, postgres, receivers, disk.root).play())),
    );
  } catch (error) {
    crash(error as Error);
  } finally {
    for (const undo of undoings.reverse()) undo();
  }

  // A fault is no excuse for an error that Weir cannot name.
  const unnamed = world.trace.find((line) => line.includes('Weir met an unexpected error'));
  if (unnamed) world.complain('unexpected-error', unnamed);
  const { hits, events, complaints } = world;
  const trace = world.trace.map((line) => line.replaceAll(disk.root, ''));
  return {
    violations: [...verdict.violations, ...complaints],
    rows: verdict.rows,
    hits,
    trace,
    digest: hash('sha256', JSON.stringify([trace, events])).slice(0, 16),
  };
}
