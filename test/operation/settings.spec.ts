import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command } from '../support';

it('names every missing or invalid setting at once, quotes none, and connects to nothing', async () => {
  let connections = 0;
  const server = createServer((socket) => (connections++, socket.destroy()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const invalid = {
    WEIR_KAFKA_BROKERS: 'canary',
    WEIR_KAFKA_TLS: 'canary',
    WEIR_KAFKA_SASL_MECHANISM: 'canary',
    WEIR_OPERATOR_TOKEN: 'canary',
    WEIR_VAULT_KEY: 'canary',
    WEIR_VAULT_URL: 'canary',
    WEIR_EXPORTER_URL: 'canary:7411',
    WEIR_EGRESS_ALLOW: 'canary',
    WEIR_PARTITIONS: '0',
    WEIR_QUOTA_RATE: '5',
    WEIR_QUOTA_SIZE: 'canary',
    WEIR_LOG_LEVEL: 'canary',
    WEIR_DRAIN_SECONDS: '60',
  };
  const WEIR_DATABASE_URL = `postgres://127.0.0.1:${(server.address() as AddressInfo).port}/weir`;
  const command = new Command({ ...invalid, WEIR_DATABASE_URL }, tmpdir());
  const [all, vault] = await Promise.all([command.run('serve'), command.run('serve', 'vault')]);
  server.close();

  expect(all.status).toBe(2);
  for (const name of [...Object.keys(invalid), 'WEIR_DATA_KEY']) expect(all.stderr).toContain(name);
  expect(all.stderr).not.toContain('canary');
  expect(vault.stderr).toContain('WEIR_VAULT_KEY');
  expect(vault.stderr).not.toContain('WEIR_DATA_KEY');
  expect(connections).toBe(0);
});

describe('a command that opens a database, when a cluster is meant', () => {
  let home: string;
  beforeEach(() => void (home = mkdtempSync(join(tmpdir(), 'weir-settings-'))));
  afterEach(() => rmSync(home, { recursive: true }));
  const run = (env: Record<string, string>, line: string) =>
    new Command({ HOME: home, WEIR_HOME: join(home, 'weir'), ...env }, home).run(...line.split(' '));

  it('goes to the database that a file names, and leaves the home alone', async () => {
    const server = createServer((socket) => socket.destroy());
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const file = join(home, 'url');
    writeFileSync(file, `postgres://weir@127.0.0.1:${(server.address() as AddressInfo).port}/weir`);
    const { status, stderr } = await run({ WEIR_DATABASE_URL_FILE: file }, 'migrate');
    server.close();

    expect([status, stderr]).toEqual([1, expect.stringContaining('cannot connect to WEIR_DATABASE_URL')]);
    expect(readdirSync(home)).not.toContain('weir');
  });

  it.each(['restore mark', 'data-key rewrap'])('refuses to %s the home under WEIR_URL', async (line) => {
    const { status, stderr } = await run({ WEIR_URL: 'http://127.0.0.1:1', WEIR_TOKEN: 'token' }, line);

    expect([status, stderr]).toEqual([2, expect.stringContaining('Set WEIR_DATABASE_URL')]);
    expect(readdirSync(home)).not.toContain('weir');
  });
});
