import { once } from 'node:events';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { eventually } from '../../libs/shared/src/platform/row-log/log.fixture';
import { Api, Command } from './client';
import { scratchDirectory } from './directory';

/** A machine of its own, with a scratch HOME, on which each command starts an embedded Weir or finds one. */
export class Laptop extends Command {
  readonly weirHome: string;
  private servers: ReturnType<Command['start']>[] = [];

  constructor(
    env: Record<string, string> = {},
    readonly home = scratchDirectory(),
    program?: string,
  ) {
    super({ HOME: home, WEIR_HOME: join(home, '.weir'), ...env }, home, program);
    this.weirHome = this.env.WEIR_HOME;
  }

  path(...parts: string[]) {
    return join(this.home, ...parts);
  }

  mkdir(path: string) {
    mkdirSync(this.path(path), { recursive: true });
    return this.path(path);
  }

  write(path: string, content: string | Uint8Array) {
    mkdirSync(dirname(this.path(path)), { recursive: true });
    writeFileSync(this.path(path), content);
    return this.path(path);
  }

  /** Starts `weir serve`, which also delivers in the background, and gives its API under the owner's token. */
  async serve(port = 0) {
    const server = this.start('serve', '--port', String(port), '--json');
    this.servers.push(server);
    await Promise.race([once(server.child.stdout, 'data'), server.ended]);
    const { url } = await eventually(() => {
      if (server.child.exitCode !== null) return Promise.resolve({ url: undefined });
      return JSON.parse(server.output.stdout);
    });
    if (!url) throw new Error(`weir serve failed: ${server.output.stderr}`);
    return {
      ...server,
      api: new Api(url, readFileSync(join(this.weirHome, 'operator.token'), 'utf8').trim()),
    };
  }

  async dispose() {
    await Promise.all(this.servers.map((server) => server.stop()));
    rmSync(this.home, { recursive: true, force: true });
  }
}
