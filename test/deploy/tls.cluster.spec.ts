import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Api, Command, eventually, scratchDirectory } from '../support';
import { KAFKA_PASSWORD, kafkaUser, startSecureKafka, startSecurePostgres } from './stores.fixture';

const DATABASE_PASSWORD = 'the/database@password';
const dir = scratchDirectory();
let kafka, postgres, env;

const databaseUrl = (query) => `postgres://${postgres.address}/weir?${query}`;
const weir = (changes = {}) => new Command({ ...env, ...changes }, dir);

beforeAll(async () => {
  kafka = await startSecureKafka(dir);
  postgres = await startSecurePostgres(dir, () => DATABASE_PASSWORD);
  env = {
    HOME: dir,
    PGUSER: 'weir_migrate',
    PGPASSWORD: DATABASE_PASSWORD,
    WEIR_DATABASE_URL: databaseUrl(`sslmode=verify-full&sslrootcert=${postgres.authority}`),
    WEIR_KAFKA_BROKERS: kafka.address,
    WEIR_KAFKA_TLS_CA_FILE: kafka.authority,
    WEIR_KAFKA_SASL_MECHANISM: 'scram-sha-512',
    WEIR_KAFKA_SASL_USERNAME: kafkaUser.metadata.name,
    WEIR_KAFKA_SASL_PASSWORD: KAFKA_PASSWORD,
    WEIR_OPERATOR_TOKEN: randomBytes(16).toString('hex'),
    WEIR_DATA_KEY: randomBytes(32).toString('base64'),
    WEIR_VAULT_KEY: randomBytes(32).toString('base64'),
    WEIR_EXPORT_ROOT: join(dir, 'exports'),
  };
  await weir().json('migrate');
});

afterAll(async () => {
  await Promise.all([kafka?.stop(), postgres?.stop()]);
  rmSync(dir, { recursive: true, force: true });
});

it("delivers a row, and erases a workspace, with no more rights than the examples'", async () => {
  const server = weir().start('serve', '--port', '0', '--json');
  try {
    const { url } = await eventually(() => JSON.parse(server.output.stdout));
    const operator = new Api(url, env.WEIR_OPERATOR_TOKEN);
    const api = new Api(url, (await operator.call('POST', '/v1/workspaces', { name: 'acme' })).token);
    await api.call('POST', '/v1/sinks', {
      name: 'archive',
      target: join(env.WEIR_EXPORT_ROOT, 'acme/archive'),
    });
    await api.postRows([{}]);
    await eventually(async () => expect(await api.call('GET', '/v1/receipts')).toMatchObject([{ rows: 1 }]));
    await operator.call('DELETE', '/v1/workspaces/acme');
    expect(server.output.stderr).not.toMatch(/authoriz/i);
  } finally {
    await server.stop('SIGKILL');
  }
});

it("prepares a backup with no more rights than the example's", async () => {
  expect(await weir().run('backup', 'prepare')).toMatchObject({ status: 0 });
});

it.each([
  ['a wrong password', () => ({ PGPASSWORD: 'mistaken' }), /password authentication failed/],
  [
    'an untrusted certificate',
    () => ({ WEIR_DATABASE_URL: databaseUrl(`sslmode=verify-full&sslrootcert=${kafka.authority}`) }),
    /self.signed certificate/,
  ],
  ['no TLS', () => ({ WEIR_DATABASE_URL: databaseUrl('sslmode=disable') }), /no encryption/],
])('says what is wrong when PostgreSQL is met with %s', async (_, changes, why) => {
  const { status, stderr } = await weir(changes()).run('migrate');
  expect(status).toBe(1);
  expect(stderr).toContain('WEIR_DATABASE_URL');
  expect(stderr).toMatch(why);
  expect(stderr).not.toMatch(/mistaken|database@password/);
});

it.each([
  [
    'a wrong password',
    () => ({ WEIR_KAFKA_SASL_PASSWORD: 'mistaken' }),
    /refused the login.*WEIR_KAFKA_SASL/,
  ],
  [
    'an untrusted certificate',
    () => ({ WEIR_KAFKA_TLS_CA_FILE: postgres.authority }),
    /not trusted.*WEIR_KAFKA_TLS_CA_FILE/,
  ],
  ['a prefix that the ACLs leave out', () => ({ WEIR_KAFKA_PREFIX: 'other' }), /denied access.*ACLs/],
])('says what is wrong when Kafka is met with %s', async (_, changes, why) => {
  const server = weir(changes()).start('serve', 'policy', '--port', '0');
  try {
    await eventually(() => expect(server.output.stderr).toMatch(why));
    expect(server.output.stderr).not.toMatch(/mistaken|the-kafka-password/);
  } finally {
    await server.stop('SIGKILL');
  }
});
