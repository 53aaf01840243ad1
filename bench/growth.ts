import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { Weir } from '../libs/client/src';
import { ownHome, type Recorded, type Served } from './recorded';
import { median, megabytes, type Options } from './scenario';

const SMALL = { megabytes: 2, shape: 'mixed' } as const;
const SMALL_RUNS = 3;
export const ROUNDS = 3;
/** How many rows `addRows` adds, and how many steps `addRun`. */
export const FEW = 10;

/** What was timed on one home. */
export class Timings {
  readonly names = new Set<string>();
  private readonly seconds = new Map<string, number[]>();

  /** `name` is that of a command or a route, and `label` tells its variants apart. */
  add(name: string, label: string, seconds: number): void {
    this.names.add(name);
    this.seconds.set(label, [...(this.seconds.get(label) ?? []), seconds]);
  }

  medians(): Map<string, number> {
    return new Map([...this.seconds].map(([label, all]) => [label, median(all)]));
  }
}

export interface Comparison {
  /** Each of these must be timed, or else be in `elsewhere`. */
  names: string[];
  /** Why something is not timed here. */
  elsewhere: Record<string, string>;
  /** The label of what the others are a multiple of. */
  baseline: string;
  /** May leave the home in any state. */
  measure: (home: Recorded, timings: Timings) => Promise<void>;
}

/** Does the same on a small home and on a large one, and prints first what slows down most. */
export async function compareHomes(
  scratch: string,
  options: Options,
  { names, elsewhere, baseline, measure }: Comparison,
): Promise<void> {
  const timesOn = async (home: Recorded): Promise<Map<string, number>> => {
    const timings = new Timings();
    await measure(home, timings);
    const forgotten = names.filter((name) => !timings.names.has(name) && !(name in elsewhere));
    if (forgotten.length > 0) throw new Error(`Nothing times ${forgotten.join(', ')}.`);
    return timings.medians();
  };
  const small = await timesOn(await ownHome(join(scratch, 'small'), { ...options, ...SMALL }, SMALL_RUNS));
  const large = await timesOn(await ownHome(join(scratch, 'large'), options));

  const width = Math.max(...[...small.keys()].map((label) => label.length));
  const print = (label: string, ...cells: string[]): void =>
    console.log(`  ${label.padEnd(width)}${cells.map((cell) => cell.padStart(11)).join('')}`);
  const figures = (times: Map<string, number>, label: string): string[] => [
    `${(times.get(label)! * 1000).toFixed(1)} ms`,
    (times.get(label)! / times.get(baseline)!).toFixed(1),
  ];
  const growth = (label: string): number => large.get(label)! / small.get(label)!;
  const sizes = [SMALL, options].flatMap((home) => [megabytes(home.megabytes * 1e6), '× base']);
  print(`base: ${baseline}`, ...sizes, 'growth');
  for (const label of [...small.keys()].sort((a, b) => growth(b) - growth(a))) {
    print(label, ...figures(small, label), ...figures(large, label), growth(label).toFixed(1));
  }
  for (const [name, why] of Object.entries(elsewhere)) console.log(`  ${name}: ${why}`);
}

/** A few rows with a session, a directory and an actor of their own, and so as many in any home. */
export async function addRows(
  { url, call }: Served,
  { workDirectory }: Recorded,
): Promise<Record<'session' | 'directory' | 'actor', string>> {
  const name = randomUUID();
  const directory = `${workDirectory}/${name}`;
  const made = await call('POST', '/v1/tokens', { role: 'ingest', actor: name });
  const headers = { authorization: `Bearer ${(JSON.parse(made.text) as { token: string }).token}` };
  const body = `${JSON.stringify({ source: 'bench', session: name, cwd: directory, data: {} })}\n`.repeat(
    FEW,
  );
  const reply = await fetch(`${url}/v1/rows`, { method: 'POST', headers, body });
  if (!reply.ok) throw new Error(`POST /v1/rows gave ${reply.status}: ${await reply.text()}`);
  return { session: name, directory, actor: name };
}

/** Gives the id of a short run that has ended. */
export async function addRun({ url, token }: Served): Promise<string> {
  const weir = new Weir({ url, token });
  const manifest = await weir.publishManifest({ name: 'bench', version: '1', packs: [] });
  const run = await weir.startRun({ manifest });
  const episode = await run.startEpisode();
  await episode.steps(Array.from({ length: FEW }, (_, observation) => ({ observation, reward: 1 })));
  await run.end();
  return run.id;
}
