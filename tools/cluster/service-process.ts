import { LOOPBACK, type Program } from './programs';

const PROBE_TIMEOUT_MS = 5000;

/** One replica of a service, which keeps its port and its log from one process to the next. */
export class ServiceProcess {
  private program: Program | undefined;

  constructor(
    readonly name: string,
    readonly port: number,
    private readonly spawn: () => Program,
  ) {}

  get pid(): number | undefined {
    return this.program?.pid;
  }

  get running(): boolean {
    return this.program?.running ?? false;
  }

  /** Resolves with how its present process ended. */
  ending(): Promise<string> {
    return this.program!.whenEnded();
  }

  /** Starts it unless it runs, and resolves once it is ready. */
  async start(): Promise<void> {
    if (!this.program?.running) this.program = this.spawn();
    await this.program.becomesReady(() => this.isReady());
  }

  /** Resolves once the process is gone, or at once for SIGSTOP and SIGCONT. Nothing restarts it. */
  async kill(signal: NodeJS.Signals = 'SIGKILL'): Promise<void> {
    if (signal === 'SIGSTOP' || signal === 'SIGCONT') this.program?.signal(signal);
    else await this.program?.stop(signal);
  }

  async isReady(): Promise<boolean> {
    const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS);
    const response = await fetch(`http://${LOOPBACK}:${this.port}/readyz`, { signal });
    await response.body?.cancel();
    return response.ok;
  }
}
