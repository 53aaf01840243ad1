import { spawn } from 'node:child_process';
import { join } from 'node:path';

export const WEIR = join(__dirname, '..', '..', 'dist', 'weir.js');

export interface Outcome {
  status: number | null;
  stdout: string;
  stderr: string;
}

/** Runs the built command, as a user would. */
export class Command {
  constructor(
    readonly env: Record<string, string>,
    readonly cwd: string,
    readonly program = WEIR,
  ) {}

  in(cwd: string) {
    return new Command(this.env, cwd, this.program);
  }

  start(...args: string[]) {
    const env = { PATH: process.env.PATH, ...this.env };
    const child = spawn(process.execPath, [this.program, ...args], {
      env,
      cwd: this.cwd,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    const output = { stdout: '', stderr: '' };
    child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
    const ended = new Promise<Outcome>((resolve) =>
      child.on('close', (status) => resolve({ status, ...output })),
    );
    const stop = (signal: NodeJS.Signals = 'SIGTERM') => (child.kill(signal), ended);
    return { child, output, ended, stop };
  }

  run(...args: string[]) {
    return this.start(...args).ended;
  }

  /** The command's JSON. It must succeed. */
  async json(...args: string[]) {
    const { status, stdout, stderr } = await this.run(...args, '--json');
    if (status !== 0) throw new Error(`weir ${args.join(' ')} exited with ${status}: ${stderr}${stdout}`);
    return JSON.parse(stdout);
  }
}

/** Calls the HTTP API with one token. */
export class Api {
  constructor(
    readonly url: string,
    readonly token: string,
  ) {}

  async request(method: string, path: string, body?: unknown, headers: Record<string, string> = {}) {
    const isRaw = body === undefined || typeof body === 'string' || body instanceof Uint8Array;
    const response = await fetch(this.url + path, {
      method,
      headers: { authorization: `Bearer ${this.token}`, ...headers },
      body: isRaw ? (body as string) : JSON.stringify(body),
    });
    const text = await response.text();
    const isJson = /^application\/(problem\+)?json/.test(response.headers.get('content-type') ?? '');
    return {
      status: response.status,
      headers: response.headers,
      text,
      body: isJson ? JSON.parse(text) : undefined,
    };
  }

  /** The reply's JSON. It must succeed. */
  async call(method: string, path: string, body?: unknown) {
    const reply = await this.request(method, path, body);
    if (reply.status !== 200) throw new Error(`${method} ${path} gave ${reply.status}: ${reply.text}`);
    return reply.body;
  }

  postRows(rows: object[]) {
    const lines = rows.map((row) => JSON.stringify({ source: 'test', session: 'session', data: {}, ...row }));
    return this.call('POST', '/v1/rows', lines.join('\n'));
  }
}
