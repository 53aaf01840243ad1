import { Problem } from '@weir/shared/contracts/problems';
import type { Sources } from './arguments/transcript-folders';
import { ApiClient } from './client/client';
import { type Host, remoteHost } from './client/host';
import { wrongUsage } from './failures';
import { HomeHost } from './home/home-host';
import { ask, canAsk } from './terminal/ask';
import type { Output } from './terminal/output';

export interface GlobalOptions {
  workspace?: string;
  yes?: boolean;
}

/** What a command works with. Nothing is started until its first request. */
export class Context {
  exitStatus = 0;
  readonly remoteUrl = process.env.WEIR_URL || undefined;
  private host: Host | undefined;

  constructor(
    readonly output: Output,
    readonly options: () => GlobalOptions,
  ) {}

  get api(): ApiClient {
    this.host ??= this.remoteUrl
      ? remoteHost(this.remoteUrl, process.env.WEIR_TOKEN)
      : this.useHome('command');
    return new ApiClient(this.host, this.options().workspace);
  }

  get hasAsked(): boolean {
    return this.host !== undefined;
  }

  useHome(role: 'command' | 'watch', expects?: Sources): HomeHost {
    return (this.host = new HomeHost(role, (text) => this.output.note(text), expects));
  }

  /** Marks the command as one that did not do everything. */
  failIf(fellShort: boolean): void {
    if (fellShort) this.exitStatus = 1;
  }

  /** For what cannot be undone. */
  async confirm(question: string): Promise<void> {
    if (this.options().yes) return;
    if (!canAsk()) throw wrongUsage(`${question} There is no terminal to ask on, so add --yes to go ahead.`);
    if (!(await ask(question))) throw new Problem(409, 'cancelled', 'Cancelled. Nothing was changed.');
  }

  async close(): Promise<void> {
    await this.host?.close();
  }
}
