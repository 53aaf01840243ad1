import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  AclOperationTypes,
  AclPermissionTypes,
  AclResourceTypes,
  Kafka,
  logLevel,
  ResourcePatternTypes,
} from 'kafkajs';
import { escapeLiteral } from 'pg';
import { parseAllDocuments } from 'yaml';
import { startKafka, startPostgres, withClient } from '../../tools/cluster';
import { makeCertificate } from '../../tools/cluster/certificate';

export const ROOT = join(__dirname, '../..');
export const K8S = join(ROOT, 'deploy/k8s');
export const KAFKA_PASSWORD = 'the-kafka-password';

export const resourcesIn = (yaml: string) => parseAllDocuments(yaml).map((document) => document.toJS());
const example = (file, kind) =>
  resourcesIn(readFileSync(join(K8S, file), 'utf8')).find((it) => it.kind === kind);

export const kafkaExample = example('strimzi/kafka.yaml', 'Kafka');
export const kafkaNodes = example('strimzi/kafka.yaml', 'KafkaNodePool');
export const kafkaUser = example('strimzi/kafka.yaml', 'KafkaUser');
export const postgresExample = example('cloudnative-pg/postgres.yaml', 'Cluster');

/** A real Kafka behind TLS and SCRAM, whose one user has the rights that the Strimzi example grants. */
export async function startSecureKafka(dir: string) {
  const certificate = await makeCertificate(dir, 'kafka');
  const username = kafkaUser.metadata.name;
  const kafka = await startKafka(dir, { certificate, username, password: KAFKA_PASSWORD });
  const acl = kafkaUser.spec.authorization.acls.flatMap(({ resource, operations }) =>
    operations.map((operation) => ({
      resourceType: AclResourceTypes[resource.type.toUpperCase()],
      resourceName: resource.name,
      resourcePatternType: { prefix: ResourcePatternTypes.PREFIXED }[resource.patternType],
      principal: `User:${username}`,
      host: '*',
      operation: AclOperationTypes[operation.replace(/\B(?=[A-Z])/g, '_').toUpperCase()],
      permissionType: AclPermissionTypes.ALLOW,
    })),
  );
  const admin = new Kafka({ brokers: kafka.brokers, logLevel: logLevel.NOTHING }).admin();
  await admin.connect();
  await admin.createAcls({ acl });
  await admin.disconnect();
  return { address: kafka.secureBrokers[0], authority: certificate.file, stop: () => kafka.stop('SIGKILL') };
}

/** A real PostgreSQL behind TLS, with the roles and the database that the CloudNativePG example declares. */
export async function startSecurePostgres(dir: string, passwordIn: (secret: string) => string) {
  const certificate = await makeCertificate(dir, 'postgres');
  const postgres = await startPostgres(dir, certificate);
  const { bootstrap, managed } = postgresExample.spec;
  await withClient(postgres.url, async (admin) => {
    for (const { name, login, passwordSecret, inRoles = [] } of managed.roles) {
      const password = login ? escapeLiteral(passwordIn(passwordSecret.name)) : 'NULL';
      await admin.query(`CREATE ROLE ${name} ${login ? 'LOGIN' : 'NOLOGIN'} PASSWORD ${password}`);
      for (const role of inRoles) await admin.query(`GRANT ${role} TO ${name}`);
    }
    await admin.query(`CREATE DATABASE ${bootstrap.initdb.database} OWNER ${bootstrap.initdb.owner}`);
  });
  // The driver checks a certificate against a host's name, and never against its address.
  return {
    address: `localhost:${new URL(postgres.url).port}`,
    authority: certificate.file,
    stop: postgres.stop,
  };
}
