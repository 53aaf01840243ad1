import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Weir } from '../libs/client/src';
import { type Corpus, directoriesIn, writeCorpus } from './corpus';
import { writeProjects } from './corpus/projects';
import { Machine } from './machine';
import { expectCount, type Options, report, reportCorpus } from './scenario';

export interface Served {
  url: string;
  /** The owner's. */
  token: string;
  /** Calls the API, and reads the whole reply, which must be a success. */
  call: (method: string, path: string, body?: object) => Promise<{ text: string; seconds: number }>;
  cpuSeconds: () => Promise<number>;
}

interface Contents {
  /** Its files are gone. */
  corpus: Corpus;
  workDirectory: string;
  privateDirectory: string;
  /** How many of the projects' files the sessions name. They are all on disk. */
  projectFiles: number;
  runRows: number;
}

/**
 * A home that holds a whole corpus, a tenth of it local-only, and some evaluation runs. The sink `delivered` has
 * had all of it, and the paused sink `out` none.
 */
export interface Recorded extends Contents {
  machine: Machine;
  /** Starts a fresh server, for as long as `use` takes. `machine.weir` finds it. */
  serve: <T>(use: (served: Served) => Promise<T>) => Promise<T>;
}

const RUNS = 300;
const RUN_STEPS = 20;
const POLL_MS = 250;
const IDLE_SHARE = 0.05;

let recorded: Promise<Recorded> | undefined;

/** Made once for all the scenarios of a run, which must leave its rows and rules as they found them. */
export function recordedHome(scratch: string, options: Options): Promise<Recorded> {
  return (recorded ??= openHome(scratch, options));
}

/** For a scenario that changes what it holds. */
export async function ownHome(directory: string, options: Options, runs = RUNS): Promise<Recorded> {
  const machine = new Machine(directory, undefined, join(directory, 'home'));
  return {
    ...(await record(machine, directory, options, runs)),
    machine,
    serve: (use) => serve(machine, use),
  };
}

async function openHome(scratch: string, options: Options): Promise<Recorded> {
  const { keep, shape, megabytes, seed } = options;
  // A scenario's own directory goes when it ends.
  const directory = keep ? resolve(keep, `${shape}-${megabytes}-${seed}`) : `${scratch}-recorded`;
  if (!keep) process.once('exit', () => rmSync(directory, { recursive: true, force: true }));
  const note = join(directory, 'contents.json');
  if (!existsSync(note)) rmSync(directory, { recursive: true, force: true });
  const machine = new Machine(directory, undefined, join(directory, 'home'));
  if (!existsSync(note)) writeFileSync(note, JSON.stringify(await record(machine, directory, options)));
  const contents = JSON.parse(readFileSync(note, 'utf8')) as Contents;
  reportCorpus(contents.corpus);
  report('beside it', `${RUNS} runs`, `${contents.projectFiles} project files`);
  return { ...contents, machine, serve: (use) => serve(machine, use) };
}

async function record(machine: Machine, directory: string, options: Options, runs = RUNS): Promise<Contents> {
  const places = directoriesIn(directory);
  const corpus = writeCorpus(join(directory, 'corpus'), options, places);
  const projectFiles = writeProjects(corpus);
  await machine.weir('policy', 'set', places.privateDirectory, 'local-only');
  const { stdout } = await machine.weir('import', corpus.directory, '--json');
  expectCount('rows imported', (JSON.parse(stdout) as { rows: number }).rows, corpus.lines);
  rmSync(corpus.directory, { recursive: true });
  const rows = await serve(machine, (served) => recordRuns(served, runs));
  await machine.weir('sink', 'add', 'delivered', join(machine.home, 'delivered'));
  await machine.weir('export');
  await machine.weir('sink', 'add', 'out', machine.sink, '--paused');
  return { corpus, ...places, projectFiles, runRows: rows - corpus.lines };
}

/** Gives the number of rows that the home then holds. */
async function recordRuns({ url, token, call }: Served, runs: number): Promise<number> {
  const weir = new Weir({ url, token });
  const manifest = await weir.publishManifest({ name: 'bench', version: '1', packs: [] });
  const recordOne = async (): Promise<void> => {
    const episode = await (await weir.startRun({ manifest })).startEpisode();
    await episode.steps(Array.from({ length: RUN_STEPS }, (_, at) => ({ observation: at, reward: at % 2 })));
  };
  await Promise.all(Array.from({ length: runs }, recordOne));
  return (JSON.parse((await call('GET', '/v1/status')).text) as { rows: number }).rows;
}

/** Waits for what a server does by itself once it has started, and says how many seconds that took. */
export async function untilIdle({ cpuSeconds }: Served): Promise<number> {
  const started = performance.now();
  for (;;) {
    const [before, busyUntil] = [await cpuSeconds(), performance.now()];
    await sleep(POLL_MS);
    if ((await cpuSeconds()) - before < (IDLE_SHARE * POLL_MS) / 1000) return (busyUntil - started) / 1000;
  }
}

function serve<T>(machine: Machine, use: (served: Served) => Promise<T>): Promise<T> {
  return machine.whileRunning(['serve', '--port', '0', '--json'], async (server) => {
    const address = (): string | undefined => /"(http:[^"]+)"/.exec(server.output())?.[1];
    await server.until('an address', () => address() !== undefined);
    const url = address()!;
    const token = readFileSync(join(machine.env.WEIR_HOME!, 'operator.token'), 'utf8').trim();
    const call: Served['call'] = async (method, path, body) => {
      const started = performance.now();
      const headers = { authorization: `Bearer ${token}` };
      const reply = await fetch(url + path, { method, headers, body: body && JSON.stringify(body) });
      const text = await reply.text();
      if (!reply.ok) throw new Error(`${method} ${path} gave ${reply.status}: ${text}`);
      return { text, seconds: (performance.now() - started) / 1000 };
    };
    return use({ url, token, call, cpuSeconds: () => server.cpuSeconds() });
  });
}
