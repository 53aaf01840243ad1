import { type ChildProcess, type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const WEIR = join(__dirname, '..', 'dist', 'weir.js');
const POLL_MS = 10;
const PATIENCE_MS = 120_000;

/** Loaded into a measured process, since Node cannot ask for a child's resource usage. */
const PROBE = `
  if (require('node:worker_threads').isMainThread) {
    const fs = require('node:fs');
    const path = __dirname + '/usage-' + process.pid;
    const save = () => {
      fs.writeFileSync(path + '.part', JSON.stringify(process.resourceUsage()));
      fs.renameSync(path + '.part', path);
    };
    process.on('exit', save).on('SIGUSR2', save);
  }`;

export interface Finished {
  stdout: string;
  seconds: number;
  peakBytes: number;
}

export interface Running {
  /** Polls until the condition holds, and fails if the process ends first. */
  until(what: string, condition: () => boolean): Promise<void>;
  output(): string;
  cpuSeconds(): Promise<number>;
}

/** A scratch user's machine: nothing that runs here sees the real home or its transcripts. */
export class Machine {
  readonly sink: string;
  readonly claudeDirectory: string;
  readonly env: NodeJS.ProcessEnv;

  /** `clients` holds the `claude` and `codex` folders, if there are to be transcripts in them. */
  constructor(
    scratch: string,
    clients?: string,
    readonly home = mkdtempSync(join(scratch, 'home-')),
  ) {
    this.sink = join(this.home, 'sink');
    this.claudeDirectory = join(clients ?? this.home, 'claude');
    this.env = {
      PATH: process.env.PATH,
      HOME: this.home,
      WEIR_HOME: join(this.home, 'weir'),
      CLAUDE_CONFIG_DIR: this.claudeDirectory,
      CODEX_HOME: join(clients ?? this.home, 'codex'),
    };
    mkdirSync(this.claudeDirectory, { recursive: true });
    writeFileSync(join(this.home, 'probe.cjs'), PROBE);
  }

  weir(...args: string[]): Promise<Finished> {
    return this.node(WEIR, ...args);
  }

  weirReading(input: string, ...args: string[]): Promise<Finished> {
    return this.run([WEIR, ...args], input);
  }

  node(...args: string[]): Promise<Finished> {
    return this.run(args);
  }

  private async run(args: string[], input?: string): Promise<Finished> {
    const started = performance.now();
    const child = this.spawn(args);
    if (input !== undefined) child.stdin.end(input);
    const [stdout, stderr] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ]);
    const seconds = (performance.now() - started) / 1000;
    if (child.exitCode !== 0)
      throw new Error(`node ${args.join(' ')} failed:\n${stderr}${stdout.slice(0, 2000)}`);
    return { stdout, seconds, peakBytes: this.takeUsage(child).maxRSS * 1024 };
  }

  /** Keeps a `weir` command running for as long as `use` takes. */
  async whileRunning<T>(args: string[], use: (running: Running) => Promise<T>): Promise<T> {
    const child = this.spawn([WEIR, ...args]);
    const closed = once(child, 'close');
    let output = '';
    for (const stream of [child.stdout, child.stderr])
      stream.on('data', (chunk) => (output += String(chunk)));

    const until: Running['until'] = async (what, condition) => {
      for (const deadline = Date.now() + PATIENCE_MS; !condition(); await sleep(POLL_MS)) {
        if (child.exitCode !== null || child.signalCode !== null || Date.now() > deadline) {
          throw new Error(`Waited in vain for ${what} from weir ${args.join(' ')}:\n${output}`);
        }
      }
    };
    const cpuSeconds = async (): Promise<number> => {
      child.kill('SIGUSR2');
      await until('its CPU time', () => existsSync(this.usagePath(child)));
      const { userCPUTime, systemCPUTime } = this.takeUsage(child);
      return (userCPUTime + systemCPUTime) / 1e6;
    };

    try {
      return await use({ until, cpuSeconds, output: () => output });
    } finally {
      child.kill('SIGTERM');
      await closed;
    }
  }

  remove(): void {
    rmSync(this.home, { recursive: true });
  }

  private spawn(args: string[]): ChildProcessWithoutNullStreams {
    return spawn(process.execPath, ['--require', join(this.home, 'probe.cjs'), ...args], {
      cwd: this.home,
      env: this.env,
    });
  }

  private usagePath({ pid }: ChildProcess): string {
    return join(this.home, `usage-${pid}`);
  }

  private takeUsage(child: ChildProcess): NodeJS.ResourceUsage {
    const usage = JSON.parse(readFileSync(this.usagePath(child), 'utf8')) as NodeJS.ResourceUsage;
    rmSync(this.usagePath(child));
    return usage;
  }
}
