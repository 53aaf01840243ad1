import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from 'pg';
import { createDatabase } from '../../tools/cluster';
import { freePort } from '../../tools/cluster/programs';
import { Api, Command, eventually, scratchDirectory, WEIR } from '../support';

export const newKey = () => randomBytes(32).toString('base64');
export const newPrefix = () => `weir${randomBytes(4).toString('hex')}`;

/** A cluster whose database, Kafka prefix and keys a test can change between starts. */
export class Installation {
  readonly dir = scratchDirectory();
  readonly env: Record<string, string> = {
    HOME: this.dir,
    WEIR_KAFKA_BROKERS: process.env.WEIR_TEST_KAFKA_BROKERS!,
    WEIR_KAFKA_PREFIX: newPrefix(),
    WEIR_EXPORT_ROOT: join(this.dir, 'exports'),
    WEIR_OPERATOR_TOKEN: newKey(),
    WEIR_DATA_KEY: newKey(),
    WEIR_VAULT_KEY: newKey(),
    WEIR_EGRESS_ALLOW: '127.0.0.1/32',
  };
  private servers: ReturnType<Command['start']>[] = [];

  constructor(public program = WEIR) {}

  static async create(program?: string) {
    const installation = new Installation(program);
    installation.env.WEIR_DATABASE_URL = await createDatabase(process.env.WEIR_TEST_DATABASE_URL!);
    await installation.weir().json('migrate');
    return installation;
  }

  weir(env = {}) {
    return new Command({ ...this.env, ...env }, this.dir, this.program);
  }

  /** All the services in one process. */
  async serve(env: Record<string, string> = {}) {
    const port = await freePort();
    const server = this.weir(env).start('serve', '--port', String(port));
    this.servers.push(server);
    const api = new Api(`http://127.0.0.1:${port}`, { ...this.env, ...env }.WEIR_OPERATOR_TOKEN);
    await eventually(() => server.child.exitCode ?? api.call('GET', '/v1/sinks'));
    if (server.child.exitCode !== null) throw new Error(`weir serve failed: ${server.output.stderr}`);
    return { api, stop: server.stop, client: { WEIR_URL: api.url, WEIR_TOKEN: api.token } };
  }

  async stopAll() {
    await Promise.all(this.servers.splice(0).map((server) => server.stop()));
  }

  /** As the superuser, whom row-level security does not bind. */
  async connect() {
    const { pathname } = new URL(this.env.WEIR_DATABASE_URL);
    const url = Object.assign(new URL(process.env.WEIR_TEST_DATABASE_URL!), { pathname });
    const client = new Client({ connectionString: url.href });
    await client.connect();
    return client;
  }

  async sql(text: string) {
    const client = await this.connect();
    return (await client.query(text).finally(() => client.end())).rows;
  }

  async dispose() {
    await this.stopAll();
    rmSync(this.dir, { recursive: true, force: true });
  }
}

/** Spread over sessions, and so over partitions. */
export const rowsNamed = (name: string, count: number, cwd = '/work') =>
  Array.from({ length: count }, (_, at) => ({
    id: `${name}-${at}`,
    session: `${name}-session-${at % 6}`,
    cwd,
    data: { text: `${name} ${at} é` },
  }));

export const idsOf = (rows: { id?: string }[]) => rows.map(({ id }) => id).sort();

export async function storedRows(api: Api) {
  const { text } = await api.request('GET', '/v1/rows');
  return text.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []));
}
