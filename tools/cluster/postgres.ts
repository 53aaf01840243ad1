import { spawnSync } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { chown, copyFile, mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from 'pg';
import type { Certificate } from './certificate';
import { findPostgresPrograms, outputOf } from './installed-tools';
import { freePort, LOOPBACK, Program } from './programs';

export interface LocalPostgres {
  /** The superuser's. Services get theirs from `createDatabase`. */
  url: string;
  readonly pid: number | undefined;
  /** Keeps the data. A `crash` is kill -9 of all the server's processes. */
  halt(how: 'cleanly' | 'crash'): Promise<void>;
  /** After `halt`, on the same port. */
  resume(): Promise<void>;
  /** Also deletes the data. */
  stop(): Promise<void>;
}

interface Account {
  uid: number;
  gid: number;
}

const LOGIN = 'weir';

/**
 * PostgreSQL on loopback with fresh data and a generated password. Its log is under `dir`.
 * With a certificate, every login but the superuser's must use TLS.
 */
export async function startPostgres(dir: string, certificate?: Certificate): Promise<LocalPostgres> {
  const programs = findPostgresPrograms();
  if (!programs) throw new Error("PostgreSQL's initdb and postgres were not found. Install its server.");
  const account = process.getuid?.() === 0 ? unprivilegedAccount() : undefined;
  const home = await makeHome(dir, account);
  const removeHome = (): Promise<void> => rm(home, { recursive: true, force: true });
  const run = (name: string, ...args: string[]): Program =>
    new Program(name, [join(programs, name), '-D', 'data', ...args], join(dir, 'postgres.log'), {
      ...account,
      cwd: home,
    });

  try {
    const password = randomBytes(18).toString('hex');
    await writeFile(join(home, 'password'), password);
    if (account) await chown(join(home, 'password'), account.uid, account.gid);
    const access = ['--username=postgres', '--pwfile=password', '--auth=scram-sha-256'];
    await run('initdb', ...access, '--encoding=UTF8', '--locale=C', '--no-sync').succeeds();
    if (certificate) await requireTls(join(home, 'data'), certificate, account);

    const port = await freePort();
    const url = `postgres://postgres:${password}@${LOOPBACK}:${port}/postgres`;
    let server: Program;
    const resume = (): Promise<void> => {
      server = run('postgres', '-h', LOOPBACK, '-p', String(port), '-k', '', '-N', '300');
      return server.becomesReady(() => withClient(url, async () => true));
    };
    // SIGTERM would wait for every client to leave.
    const halt: LocalPostgres['halt'] = (how) => (how === 'crash' ? crash(server) : server.stop('SIGINT'));
    await resume();
    return {
      url,
      get pid() {
        return server.pid;
      },
      halt,
      resume,
      stop: () => halt('cleanly').then(removeHome),
    };
  } catch (error) {
    await removeHome();
    throw error;
  }
}

/**
 * The URL of a new, empty database. Its owner may create roles but is no superuser, as on a managed
 * service, so row-level security binds it. Roles span databases, so all have the same owner.
 */
export async function createDatabase(adminUrl: string): Promise<string> {
  const url = new URL(adminUrl);
  const database = `weir_${randomBytes(6).toString('hex')}`;
  // Derived, so that separate processes agree on it.
  const password = createHash('sha256').update(`${LOGIN}:${url.password}`).digest('hex').slice(0, 36);
  await withClient(adminUrl, async (admin) => {
    await admin.query('SELECT pg_advisory_lock(hashtext($1))', [LOGIN]);
    const { rowCount } = await admin.query('SELECT FROM pg_roles WHERE rolname = $1', [LOGIN]);
    if (!rowCount) await admin.query(`CREATE ROLE ${LOGIN} LOGIN CREATEROLE PASSWORD '${password}'`);
    await admin.query(`CREATE DATABASE ${database} OWNER ${LOGIN}`);
  });
  return Object.assign(url, { username: LOGIN, password, pathname: `/${database}` }).href;
}

/** Each backend leads a process group of its own, and a new server refuses to start while one is left. */
async function crash(server: Program): Promise<void> {
  // Paused, it neither starts a backend nor reaps one, so these ids stay its children's.
  server.signal('SIGSTOP');
  const backends = outputOf('pgrep', '-P', String(server.pid)).split('\n').filter(Boolean);
  for (const pid of backends) process.kill(Number(pid), 'SIGKILL');
  while (backends.length > 0 && /^[^Z]/m.test(outputOf('ps', '-o', 'stat=', '-p', backends.join())))
    await sleep(20);
  await server.stop('SIGKILL');
}

async function requireTls(
  data: string,
  { file, keyFile }: Certificate,
  account: Account | undefined,
): Promise<void> {
  for (const [name, source] of Object.entries({ 'server.crt': file, 'server.key': keyFile })) {
    await copyFile(source, join(data, name));
    if (account) await chown(join(data, name), account.uid, account.gid);
  }
  await writeFile(join(data, 'postgresql.auto.conf'), 'ssl = on\n');
  await writeFile(
    join(data, 'pg_hba.conf'),
    'host all postgres all scram-sha-256\nhostssl all all all scram-sha-256\n',
  );
}

export async function withClient<T>(
  connectionString: string,
  work: (client: Client) => Promise<T>,
): Promise<T> {
  // A lost connection also fails the query that is under way, or the next.
  const client = new Client({ connectionString }).on('error', () => undefined);
  try {
    await client.connect();
    return await work(client);
  } finally {
    await client.end();
  }
}

/** PostgreSQL refuses to run as root. */
function unprivilegedAccount(): Account {
  const user = ['postgres', 'nobody'].find((name) => outputOf('id', '-u', name) !== '');
  if (!user) throw new Error('PostgreSQL cannot run as root, and there is no user "postgres" or "nobody".');
  return { uid: Number(outputOf('id', '-u', user)), gid: Number(outputOf('id', '-g', user)) };
}

/** A private directory for the server: under `dir`, or under /tmp if its account cannot get there. */
async function makeHome(dir: string, account: Account | undefined): Promise<string> {
  await mkdir(dir, { recursive: true });
  const reachable = !account || spawnSync('test', ['-x', resolve(dir)], account).status === 0;
  const home = await mkdtemp(reachable ? resolve(dir, 'postgres-') : '/tmp/weir-postgres-');
  if (account) await chown(home, account.uid, account.gid);
  return home;
}
