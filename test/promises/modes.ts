import { readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { TRAPPED } from '../faults/traps';
import { Cluster, Embedded, filesUnder } from '../support';
import { dumpDatabase, dumpTopics } from './cluster-probes';
import type { Mode } from './scene';

/** Starts before the file's tests, and stops after them. */
export function embeddedMode(): Mode & { deployment: Embedded } {
  let embedded: Embedded;
  beforeAll(async () => void (embedded = await Embedded.start(TRAPPED)));
  afterAll(() => embedded?.stop());
  return {
    get deployment() {
      return embedded;
    },
    crash: (_, whileDown) =>
      embedded
        .kill()
        .then(whileDown)
        .then(() => embedded.restart()),
    async breakVerdicts(cwd) {
      // Reading this is an I/O error, even for root.
      symlinkSync('/proc/self/mem', join(cwd, '.hypignore'));
      return { reason: new RegExp(cwd), restore: async () => rmSync(join(cwd, '.hypignore')) };
    },
    stored: async () => filesUnder(embedded.laptop.weirHome).map((file) => readFileSync(file)),
  };
}

export function clusterMode(env = {}): Mode & { deployment: Cluster } {
  let cluster: Cluster;
  beforeAll(async () => void (cluster = await Cluster.start({ env: { ...TRAPPED, ...env } })));
  afterAll(() => cluster?.stop());
  return {
    get deployment() {
      return cluster;
    },
    crash: (service, whileDown) =>
      cluster.services
        .kill(service)
        .then(whileDown)
        .then(() => cluster.services.start(service)),
    async breakVerdicts() {
      await cluster.services.kill('policy');
      return {
        reason: /policy service did not answer/,
        restore: () => cluster.services.start('policy').then(() => cluster.answering()),
      };
    },
    stored: async () => [...(await dumpDatabase(cluster)), ...(await dumpTopics(cluster))],
  };
}
