import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { root } from '../../tools/run/paths';

const WEIR = 'C:\\weir\\node_modules\\weir\\dist\\weir.js';

export interface Started {
  output(): string;
  kill(): void;
  ended: Promise<{ status: number | null; stdout: string; stderr: string }>;
}

/** A Wine prefix of its own, with the packed Weir installed for Windows. */
export class WineMachine {
  readonly env: NodeJS.ProcessEnv;
  private started = 0;

  constructor(
    private readonly scratch: string,
    readonly node: string,
  ) {
    this.env = {
      PATH: process.env.PATH,
      HOME: scratch,
      WINEPREFIX: join(scratch, 'prefix'),
      WINEDEBUG: '-all',
      // Wine would offer to download .NET and a browser.
      WINEDLLOVERRIDES: 'mscoree,mshtml=',
    };
  }

  install(): void {
    execFileSync('wine', ['winecfg', '-v', 'win10'], { env: this.env, stdio: 'ignore' });
    const npm = (cwd: string, ...args: string[]): string =>
      execFileSync('npm', [...args, '--silent'], { cwd, encoding: 'utf8' });
    const packed = npm(root, 'pack', '--pack-destination', this.scratch).trim();
    this.write('C:\\weir\\package.json', '{}');
    npm(
      this.onHost('C:\\weir'),
      'install',
      '--os=win32',
      '--cpu=x64',
      '--ignore-scripts',
      join(this.scratch, packed),
    );
  }

  onHost(path: string): string {
    return join(this.scratch, 'prefix/drive_c', path.slice('C:'.length).replaceAll('\\', '/'));
  }

  write(path: string, text: string): void {
    mkdirSync(dirname(this.onHost(path)), { recursive: true });
    writeFileSync(this.onHost(path), text);
  }

  weir(...args: string[]): Started {
    return this.start(this.node, WEIR, ...args);
  }

  /** The command's JSON. It must succeed. */
  async json<Reply>(...args: string[]): Promise<Reply> {
    const { status, stdout, stderr } = await this.weir(...args, '--json').ended;
    if (status !== 0) throw new Error(`weir ${args.join(' ')} exited with ${status}: ${stderr}`);
    return JSON.parse(stdout) as Reply;
  }

  /** Its output goes to files, because Node under Wine cannot open the host's pipes. */
  start(...command: string[]): Started {
    const [out, err] = ['out', 'err'].map((name) => join(this.scratch, `${this.started++}.${name}`)) as [
      string,
      string,
    ];
    const files = [openSync(out, 'w'), openSync(err, 'w')];
    const child = spawn('wine', command, {
      env: this.env,
      cwd: this.onHost('C:\\'),
      stdio: ['ignore', ...files],
    });
    files.forEach((file) => closeSync(file));
    const read = (path: string): string => readFileSync(path, 'utf8');
    return {
      output: () => read(out) + read(err),
      kill: () => child.kill('SIGKILL'),
      ended: once(child, 'exit').then(() => ({
        status: child.exitCode,
        stdout: read(out),
        stderr: read(err),
      })),
    };
  }

  /** Ends what still runs in this prefix. */
  stop(): void {
    spawnSync('wineserver', ['-k'], { env: this.env });
  }
}
