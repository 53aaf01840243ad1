import { readFileSync } from 'node:fs';
import { Api, Laptop } from '../support';

export const MIB = 1024 * 1024;
/** What the manifests give capture. */
const MEMORY_BYTES = 2048 * MIB;
const HEAP_MIB = 1280;

/** An empty workspace and folder, on a Weir with too little memory to be careless. */
export class Bench {
  constructor(
    readonly laptop: Laptop,
    readonly operator: Api,
    readonly api: Api,
    readonly name: string,
  ) {}

  /** Why the request was refused, or undefined if it was not. */
  async refusal(method: string, path: string, body?: unknown, headers = {}, api = this.api) {
    const { status, text, body: reply } = await api.request(method, path, body, headers);
    if (status === 200) return undefined;
    if (status !== 400 && status !== 413) throw new Error(`${method} ${path} gave ${status}: ${text}`);
    return reply.detail as string;
  }

  /** Posts a row and then `lines`. A refusal must have stored nothing, not even that row. */
  async post(lines: string, encode: (body: string) => string | Buffer = String, headers = {}) {
    const refusal = await this.refusal('POST', '/v1/rows', encode(`${ROW}\n${lines}`), headers);
    const stored = await this.api.request('GET', '/v1/rows?session=first');
    expect(stored.text.split('\n').length - 1).toBe(refusal ? 0 : 1);
    return refusal;
  }

  /** Imports a new folder. */
  import(folder: string, files: Record<string, string | Buffer>) {
    for (const [name, content] of Object.entries(files))
      this.laptop.write(`${this.name}/${folder}/${name}`, content);
    const paths = [this.laptop.path(this.name, folder)];
    return this.operator
      .request('POST', '/v1/imports', { paths }, { 'weir-workspace': this.name })
      .then(({ body }) => body);
  }

  async startRun() {
    const { digest } = await this.api.call('POST', '/v1/manifests', { name: 'm', version: 1, packs: [] });
    return (await this.api.call('POST', '/v1/runs', { manifest: digest })).id as string;
  }

  /** Sends a new episode its steps. A refusal must have stored none. */
  async steps(body: string | Buffer) {
    const run = await this.startRun();
    const { id, authority } = await this.api.call('POST', `/v1/runs/${run}/episodes`, {});
    const refusal = await this.refusal('POST', `/v1/episodes/${id}/steps`, body, {
      'weir-authority': authority,
    });
    const { episodes } = await this.api.call('GET', `/v1/runs/${run}`);
    expect(episodes[0].steps > 0).toBe(!refusal);
    return refusal;
  }
}

const ROW = '{"source":"test","session":"first","data":0}';

/** One `weir serve` for a spec file, whose peak memory is checked after each test. */
export function cappedServer() {
  const laptop = new Laptop({
    NODE_OPTIONS: `--max-old-space-size=${HEAP_MIB}`,
    WEIR_EGRESS_ALLOW: '127.0.0.1/32',
  });
  let server: Awaited<ReturnType<Laptop['serve']>>;
  let benches = 0;
  beforeAll(async () => void (server = await laptop.serve()));
  afterEach(() => {
    const status = readFileSync(`/proc/${server.child.pid}/status`, 'utf8');
    expect(Number(/VmHWM:\s*(\d+) kB/.exec(status)[1]) * 1024).toBeLessThan(MEMORY_BYTES);
  });
  afterAll(() => laptop.dispose());
  return async () => {
    const name = `bench${++benches}`;
    const { token } = await server.api.call('POST', '/v1/workspaces', { name });
    return new Bench(laptop, server.api, new Api(server.api.url, token), name);
  };
}
