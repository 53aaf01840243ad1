import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { canIsolate } from '../../test/clients/harness/isolation';
import { findChromium } from '../browser';
import { missingClusterTools, startKafka, startPostgres } from '../cluster';
import { outputOf } from '../cluster/installed-tools';
import { withClient } from '../cluster/postgres';
import { cache } from '../run/paths';
import { findMinio, startS3 } from '../s3/server';
import { buildReleased, canBuildReleased } from './released';

const PYTHON = join(cache, 'python/bin/python');
const NODE_24 = join(cache, 'node24/bin/node');
const K8S_PROGRAMS = join(cache, 'k8s/bin');
const CLIENTS = join(cache, 'clients');
const FIND_READERS =
  'from importlib.metadata import version; print(version("duckdb"), version("pyarrow"), version("pyiceberg"))';
const INSTALLER = '(run tools/test/install-programs)';

export interface Run {
  /** What the specs will see. A variable that is set already names a server or program of the user's own. */
  env: NodeJS.ProcessEnv;
  dir: string;
  atEnd(cleanUp: () => Promise<void>): void;
}

/** Something besides Node. A spec asks for it with a tag in its name, as in `x.cluster.s3.spec.ts`. */
export interface Need {
  tag: string;
  variables: string[];
  /** What this machine lacks, by name. */
  missing(): string[];
  /** Sets the variables. */
  provide(run: Run): Promise<void>;
}

const cluster: Need = {
  tag: 'cluster',
  variables: ['WEIR_TEST_DATABASE_URL', 'WEIR_TEST_KAFKA_BROKERS'],
  missing: missingClusterTools,
  async provide(run) {
    const { env, dir } = run;
    if (!env.WEIR_TEST_DATABASE_URL) {
      console.error('Starting PostgreSQL…');
      const postgres = await startPostgres(dir);
      run.atEnd(() => postgres.stop());
      await stopFlushing(postgres.url);
      env.WEIR_TEST_DATABASE_URL = postgres.url;
    }
    if (!env.WEIR_TEST_KAFKA_BROKERS) {
      console.error('Starting Kafka (the first time, Maven fetches it)…');
      const kafka = await startKafka(dir);
      run.atEnd(() => kafka.stop('SIGKILL'));
      env.WEIR_TEST_KAFKA_BROKERS = kafka.brokers.join(',');
    }
  },
};

const s3: Need = {
  tag: 's3',
  variables: ['WEIR_TEST_S3_URL', 'WEIR_TEST_S3_KEY'],
  missing: () => (findMinio() ? [] : [`MinIO ${INSTALLER}`]),
  async provide(run) {
    console.error('Starting MinIO…');
    const server = await startS3(run.dir);
    run.atEnd(() => server.stop());
    Object.assign(run.env, { WEIR_TEST_S3_URL: server.url, WEIR_TEST_S3_KEY: server.key });
  },
};

const python: Need = {
  tag: 'python',
  variables: ['WEIR_TEST_PYTHON'],
  missing: () => (outputOf(PYTHON, '-c', FIND_READERS) ? [] : [`Python's DuckDB and pyiceberg ${INSTALLER}`]),
  async provide({ env }) {
    env.WEIR_TEST_PYTHON = PYTHON;
  },
};

const node24: Need = {
  tag: 'node24',
  variables: ['WEIR_TEST_NODE24'],
  missing: () => (outputOf(NODE_24, '--version') ? [] : [`Node.js 24 ${INSTALLER}`]),
  async provide({ env }) {
    env.WEIR_TEST_NODE24 = NODE_24;
  },
};

const k8s: Need = {
  tag: 'k8s',
  variables: ['WEIR_TEST_K8S_PROGRAMS'],
  missing: () =>
    existsSync(join(K8S_PROGRAMS, 'kube-apiserver')) ? [] : [`Kubernetes' programs ${INSTALLER}`],
  async provide({ env }) {
    env.WEIR_TEST_K8S_PROGRAMS = K8S_PROGRAMS;
  },
};

const prometheus: Need = {
  tag: 'prometheus',
  variables: ['WEIR_TEST_PROMTOOL'],
  missing: () => (findPromtool() ? [] : [`promtool ${INSTALLER}`]),
  async provide({ env }) {
    env.WEIR_TEST_PROMTOOL = findPromtool();
  },
};

const chromium: Need = {
  tag: 'chromium',
  variables: ['WEIR_CHROMIUM'],
  missing: () => (findChromium() ? [] : ['Chromium']),
  async provide({ env }) {
    env.WEIR_CHROMIUM = findChromium();
  },
};

const clients: Need = {
  tag: 'clients',
  variables: ['WEIR_TEST_CLIENTS'],
  missing: () => [
    ...(existsSync(join(CLIENTS, 'installed.json')) ? [] : [`Claude Code and Codex ${INSTALLER}`]),
    ...(canIsolate() ? [] : ["Linux's unshare and ip, with the right to make namespaces"]),
  ],
  async provide({ env }) {
    env.WEIR_TEST_CLIENTS = join(CLIENTS, 'node_modules');
  },
};

const released: Need = {
  tag: 'released',
  variables: ['WEIR_TEST_RELEASED'],
  missing: () => (canBuildReleased() ? [] : ["this repository's history (run git fetch --unshallow)"]),
  async provide({ env }) {
    env.WEIR_TEST_RELEASED = buildReleased();
  },
};

/** No test cuts the shared server's power, and one that crashes a server starts its own. */
function stopFlushing(url: string): Promise<void> {
  return withClient(url, async (admin) => {
    for (const name of ['fsync', 'full_page_writes']) await admin.query(`ALTER SYSTEM SET ${name} = off`);
    await admin.query('SELECT pg_reload_conf()');
  });
}

function findPromtool(): string | undefined {
  return [join(cache, 'prometheus/usr/bin/promtool'), 'promtool'].find(
    (path) => spawnSync(path, ['--version']).status === 0,
  );
}

export const NEEDS = [cluster, s3, python, node24, k8s, prometheus, chromium, clients, released];
