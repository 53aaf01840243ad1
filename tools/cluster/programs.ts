import { spawn, type SpawnOptions } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

export const LOOPBACK = '127.0.0.1';

const READY_TIMEOUT_MS = 90_000;
const STOP_TIMEOUT_MS = 30_000;
const LOG_TAIL_LINES = 20;

const killers = new Set<() => void>();
process.once('exit', () => killers.forEach((kill) => kill()));

/** A child process that writes to a log file and does not outlive this one. */
export class Program {
  private readonly child;
  private readonly ended: Promise<void>;
  private ending?: string;

  constructor(
    private readonly name: string,
    [command, ...args]: [string, ...string[]],
    private readonly logFile: string,
    options: SpawnOptions = {},
  ) {
    const log = openSync(logFile, 'a', 0o600);
    this.child = spawn(command, args, { ...options, stdio: ['ignore', log, log] });
    closeSync(log);
    const kill = (): boolean => this.child.kill('SIGKILL');
    killers.add(kill);
    this.ended = new Promise<string>((resolve) => {
      this.child.once('error', (error) => resolve(`could not be run: ${error.message}`));
      this.child.once('exit', (status, signal) => resolve(`ended with ${signal ?? `status ${status}`}`));
    }).then((ending) => {
      this.ending = ending;
      killers.delete(kill);
    });
  }

  get pid(): number | undefined {
    return this.child.pid;
  }

  get running(): boolean {
    return this.ending === undefined;
  }

  async whenEnded(): Promise<string> {
    await this.ended;
    return this.ending!;
  }

  async succeeds(): Promise<void> {
    await this.ended;
    if (this.child.exitCode !== 0) throw this.failure();
  }

  /** Polls until `isReady` holds. A program that never gets there is ended. */
  async becomesReady(isReady: () => Promise<boolean>): Promise<void> {
    const deadline = Date.now() + READY_TIMEOUT_MS;
    while (!(await isReady().catch(() => false))) {
      if (!this.running) throw this.failure();
      if (Date.now() > deadline) {
        await this.stop('SIGKILL');
        throw this.failure(`was not ready after ${READY_TIMEOUT_MS / 1000} s`);
      }
      await sleep(100);
    }
  }

  signal(signal: NodeJS.Signals): void {
    this.child.kill(signal);
  }

  /** Resolves once the process is gone. One that ignores the signal is killed. */
  async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
    this.child.kill(signal);
    // A paused process hears nothing but SIGKILL.
    this.child.kill('SIGCONT');
    const force = setTimeout(() => this.child.kill('SIGKILL'), STOP_TIMEOUT_MS);
    await this.ended;
    clearTimeout(force);
  }

  private failure(what = this.ending): Error {
    const tail = readFileSync(this.logFile, 'utf8').trimEnd().split('\n').slice(-LOG_TAIL_LINES).join('\n');
    return new Error(`${this.name} ${what}. The end of ${this.logFile}:\n${tail}`);
  }
}

const portsGivenOut = new Set<number>();

/** From below the ephemeral range, so that no outgoing connection takes it while its server restarts. */
export async function freePort(): Promise<number> {
  for (let attempt = 0; attempt < 100; attempt++) {
    const port = randomInt(15_000, 32_000);
    if (portsGivenOut.has(port)) continue;
    portsGivenOut.add(port);
    if (await canListenOn(port)) return port;
  }
  throw new Error(`No free port was found on ${LOOPBACK}.`);
}

function canListenOn(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer();
    server.once('error', () => resolve(false));
    server.listen(port, LOOPBACK, () => server.close(() => resolve(true)));
  });
}
