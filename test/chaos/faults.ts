import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LEASE_MS } from '@weir/shared/platform/settings';
import { type ServiceName, SERVICES } from '@weir/shared/contracts/routes';
import type { Random } from '../../bench/corpus/random';
import type { Receiver } from './receiver';
import { PARTITIONS, SINKS, type Stage, WORKSPACES } from './stage';

export interface Scene {
  stage: Stage;
  random: Random;
  /** As the workspace's admin, until it succeeds. */
  call(workspace: string, method: string, path: string): Promise<unknown>;
}

export interface Fault {
  name: string;
  /** How many of a hundred faults are of this kind. */
  share: number;
  /** Faults that overlap have none of these in common. */
  subjects: string[];
  /** Does the harm and takes it away again. Recovery counts from when this resolves. */
  inject(scene: Scene): Promise<void>;
}

const between = (random: Random, least: number, most: number): number => least + random.below(most - least);
const briefly = ({ stage, random }: Scene): Promise<void> => stage.patience.sleep(between(random, 500, 2000));
const pastTheLeases = ({ stage, random }: Scene): Promise<void> =>
  stage.patience.sleep(LEASE_MS + between(random, 500, 1500));

/** Processes idle for most of a second, and a fault is worth more while a delivery is under way. */
async function duringADelivery({ stage, random }: Scene): Promise<void> {
  const delayMs = random.below(30);
  await once(stage.receiver, 'arrival', { signal: AbortSignal.timeout(1000) }).catch(() => undefined);
  if (delayMs > 5) await stage.patience.sleep(delayMs);
}

function kill(service: ServiceName, share: number): Fault {
  return fault(`kill -9 ${service}`, share, service, async (scene) => {
    const { stage, random } = scene;
    const victim = random.pick(stage.processes[service]);
    await duringADelivery(scene);
    await stage.end(victim, 'SIGKILL');
    await stage.patience.sleep(random.below(300));
    stage.revive(victim);
  });
}

function pause(service: ServiceName, length: 'briefly' | 'past its leases', share: number): Fault {
  return fault(`pause ${service} ${length}`, share, service, async (scene) => {
    const victim = scene.random.pick(scene.stage.processes[service]);
    await duringADelivery(scene);
    await victim.kill('SIGSTOP');
    await (length === 'briefly' ? briefly : pastTheLeases)(scene);
    await victim.kill('SIGCONT');
  });
}

function fault(name: string, share: number, subject: string, inject: Fault['inject']): Fault {
  return { name, share, subjects: [subject], inject };
}

function restartKafka(name: string, signal: 'SIGTERM' | 'SIGKILL', wipe = false): Fault {
  return fault(name, 1, 'kafka', async ({ stage: { servers, patience } }) => {
    await servers.kafka.stop!(signal);
    patience.throwIfEnded();
    await servers.kafka.restart!({ wipe });
  });
}

function restartPostgres(name: string, how: 'cleanly' | 'crash'): Fault {
  return fault(name, 3, 'postgres', async (scene) => {
    await duringADelivery(scene);
    await scene.stage.servers.postgres.halt!(how);
    await briefly(scene);
    await scene.stage.servers.postgres.resume!();
  });
}

function deleteTopic(what: string, share: number, names: string[]): Fault {
  return fault(`delete ${what}`, share, 'kafka', ({ stage, random }) => {
    const topics = [stage.named(random.pick(names))];
    const remove = (): Promise<void> => stage.withAdmin((admin) => admin.deleteTopics({ topics }));
    return stage.patience.persist(`${topics} to be there to delete`, remove, 250);
  });
}

/** Kafka changes a group's offsets only while it has no members. */
const deleteOffsets: Fault = {
  name: 'stop both exporters, delete offsets',
  share: 3,
  subjects: ['kafka', 'exporter'],
  async inject({ stage }) {
    const { exporter } = stage.processes;
    await Promise.all(exporter.map((each) => stage.end(each, 'SIGTERM')));
    for (const group of WORKSPACES.flatMap((name) => SINKS.map((sink) => stage.named(`${name}.${sink}`)))) {
      const remove = (): Promise<unknown> => stage.withAdmin((admin) => admin.deleteGroups([group]));
      await stage.patience.persist(`${group} to have no members`, remove, 250);
    }
    for (const each of exporter) stage.revive(each);
  },
};

const resetOffsets = fault('pause a sink, reset offsets', 3, 'kafka', async ({ stage, random, call }) => {
  const [workspace, sink] = [random.pick(WORKSPACES), random.pick(SINKS)];
  const group = { groupId: stage.named(`${workspace}.${sink}`), topic: stage.named(`rows.${workspace}`) };
  const choices = Array.from({ length: PARTITIONS }, () => random.pick(['start', 'end', 'beyond'] as const));
  await call(workspace, 'POST', `/v1/sinks/${sink}/pause`);
  const reset = (): Promise<void> =>
    stage.withAdmin(async (admin) => {
      const partitions = (await admin.fetchTopicOffsets(group.topic)).map(({ partition, low, high }) => ({
        partition,
        offset: { start: low, end: high, beyond: `${Number(high) + 1000}` }[choices[partition]!],
      }));
      await admin.setOffsets({ ...group, partitions });
    });
  await stage.patience.persist(`${group.groupId} to have no members`, reset, 250);
  await call(workspace, 'POST', `/v1/sinks/${sink}/resume`);
});

const cutConnections = fault('cut database connections', 6, 'postgres', async (scene) => {
  await duringADelivery(scene);
  await scene.stage.query(
    `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
     WHERE datname = current_database() AND usename <> current_user`,
  );
});

function upsetReceiver(name: string, mood: Receiver['mood']): Fault {
  return fault(name, 3, 'webhook', async (scene) => {
    const { receiver, patience } = scene.stage;
    receiver.mood = mood;
    await patience.persist('a delivery to the webhook', () => once(receiver, 'arrival'));
    await briefly(scene);
    receiver.mood = 'accepts';
  });
}

/** Permissions would not stop root, so a file stands where the sink needs its folder. */
const blockDirectory = fault('directory unwritable', 2, 'dir', async (scene) => {
  const { stage, random } = scene;
  const folder = join(stage.targetOf(random.pick(WORKSPACES)), '.weir-unfinished');
  await stage.patience.persist(`${folder} to be replaced`, async () => {
    rmSync(folder, { recursive: true, force: true });
    writeFileSync(folder, '');
  });
  await stage.patience.sleep(1000);
  await briefly(scene);
  rmSync(folder);
});

const KILLS: Record<ServiceName, number> = { capture: 8, policy: 6, exporter: 10, vault: 5 };
const ASKED = ['policy', 'policy', 'vault', 'capture', 'exporter'];

export const FAULTS: Fault[] = [
  ...SERVICES.map((service) => kill(service, KILLS[service])),
  ...SERVICES.map((service) => pause(service, 'briefly', 4)),
  ...SERVICES.map((service) => pause(service, 'past its leases', service === 'exporter' ? 4 : 3)),
  restartKafka('restart Kafka', 'SIGTERM'),
  restartKafka('kill -9 Kafka', 'SIGKILL'),
  restartKafka('replace Kafka with an empty one', 'SIGKILL', true),
  fault('pause Kafka', 1, 'kafka', async (scene) => {
    scene.stage.servers.kafka.signal!('SIGSTOP');
    await pastTheLeases(scene);
    scene.stage.servers.kafka.signal!('SIGCONT');
  }),
  restartPostgres('restart PostgreSQL', 'cleanly'),
  restartPostgres('kill -9 PostgreSQL', 'crash'),
  cutConnections,
  deleteTopic(
    'a rows topic',
    4,
    WORKSPACES.map((name) => `rows.${name}`),
  ),
  deleteTopic(
    'a question topic',
    3,
    ASKED.map((service) => `ask.${service}`),
  ),
  deleteTopic(
    'a reply topic',
    3,
    ASKED.map((service) => `ask.${service}.reply`),
  ),
  deleteTopic('the notices topic', 2, ['notices']),
  deleteOffsets,
  resetOffsets,
  upsetReceiver('webhook answers 503', 'refuses'),
  upsetReceiver('webhook loses its replies', 'loses-replies'),
  blockDirectory,
];
