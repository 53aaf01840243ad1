import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Api, Command, type Outcome } from '../support/client';

const HANG_MS = 120_000;
const STACK_FRAME = /(^|\\n)\s+at .*:\d+:\d+|wasm-function\[/m;

export class Finding extends Error {}

type Started = ReturnType<Command['start']>;

/** Someone at the terminal of a scratch machine. Any command that hangs or prints a stack trace is a finding. */
export class User {
  readonly home: string;
  /** Each command with what it printed. */
  log: string[] = [];
  private readonly command: Command;
  private holder: Started | undefined;

  constructor(readonly root: string) {
    this.home = join(root, 'home');
    this.command = new Command({ HOME: root, WEIR_HOME: this.home }, root);
  }

  get env(): Record<string, string> {
    return this.command.env;
  }

  run(...args: string[]): Promise<Outcome> {
    return this.ending(args, this.command.start(...args));
  }

  async json<Reply>(...args: string[]): Promise<Reply> {
    const { status, stdout } = await this.run(...args, '--json');
    if (status !== 0) throw new Finding(`"weir ${args.join(' ')}" failed.`);
    return JSON.parse(stdout) as Reply;
  }

  /** Runs `work` while `weir open` holds the home, if it can: that delivers nothing, and saves each command a start. */
  async whileOpen<T>(work: (api: () => Api) => Promise<T>): Promise<T> {
    const holder = (this.holder = this.command.start('open', '--print', '--json'));
    const deadline = Date.now() + HANG_MS;
    while (!holder.output.stdout && holder.child.exitCode === null && Date.now() < deadline) await sleep(20);
    const api = (): Api =>
      new Api(
        (JSON.parse(holder.output.stdout) as { url: string }).url,
        readFileSync(join(this.home, 'operator.token'), 'utf8').trim(),
      );
    try {
      return await work(api);
    } finally {
      holder.child.kill();
      await this.ending(['open'], holder);
    }
  }

  kill(): void {
    this.holder?.child.kill('SIGKILL');
  }

  private async ending(args: string[], { child, ended }: Started): Promise<Outcome> {
    const timer = setTimeout(() => child.kill('SIGKILL'), HANG_MS);
    const outcome = await ended.finally(() => clearTimeout(timer));
    const shown = args[0] === 'rows' && outcome.status === 0 ? '' : outcome.stdout;
    this.log.push(`$ weir ${args.join(' ')}\n${shown}${outcome.stderr}[${outcome.status}]`);
    if (outcome.status === null) throw new Finding(`"weir ${args.join(' ')}" hung or crashed.`);
    if (STACK_FRAME.test(shown + outcome.stderr))
      throw new Finding(`"weir ${args.join(' ')}" printed a stack trace.`);
    return outcome;
  }
}
