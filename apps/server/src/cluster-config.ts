import { randomUUID } from 'node:crypto';
import { resolve } from 'node:path';
import { workspaceName } from '@weir/shared/contracts/api';
import { Egress } from '@weir/shared/platform/egress';
import type { KafkaSettings } from '@weir/shared/platform/kafka';
import { LOG_LEVELS, type LogThreshold } from '@weir/shared/platform/logging';
import type { ServiceName } from '@weir/shared/contracts/routes';
import { readAll, type Settings } from '@weir/shared/platform/settings';
import { parseWholeNumber } from '@weir/shared/contracts/wording';
import { invalidSetting, requiredSetting, setting } from './environment';
import { clusterKeys, type Keys } from './master-keys';
import { CLUSTER_LIMITS, defaultLimit } from './quota-defaults';

const DEFAULT_PARTITIONS = 4;
const MIN_TOKEN_LENGTH = 16;
const SPARE_TOKEN = 'WEIR_SPARE_OPERATOR_TOKEN';
/** About as long as a load balancer takes to stop sending requests. On loopback there is none. */
const DEFAULT_DRAIN_SECONDS = 5;
const LOOPBACK = /^(127\.|::1$|localhost$)/;

export interface ClusterConfig {
  settings: Settings;
  kafka: KafkaSettings;
  databaseUrl: string;
  keys: Keys;
  egress: Egress;
  vaultUrl: URL | undefined;
  exporterUrl: URL | undefined;
  logLevel: LogThreshold;
  drainSeconds: number;
}

/** Connects to nothing. It fails with every setting that is missing or invalid, and quotes no value. */
export function clusterConfig(
  services: readonly ServiceName[],
  host: string,
  kafkaSettings: () => KafkaSettings,
): ClusterConfig {
  const { operatorToken, spareOperatorToken, partitions, exportRoot, rate, size, workspaces, ...config } =
    readAll({
      databaseUrl,
      kafka: kafkaSettings,
      operatorToken: () => token('WEIR_OPERATOR_TOKEN'),
      spareOperatorToken: () => (setting(SPARE_TOKEN) ? token(SPARE_TOKEN) : undefined),
      // Each key alone too, so that one's fault does not hide the other's.
      eachKey: () => readAll(Object.fromEntries(services.map((name) => [name, () => clusterKeys([name])]))),
      keys: () => clusterKeys(services),
      vaultUrl: () => addressOf('vault', /^https?:\/\//),
      exporterUrl: () => addressOf('exporter', /^http:\/\//),
      egress: () => new Egress(setting('WEIR_EGRESS_ALLOW')),
      exportRoot: () => setting('WEIR_EXPORT_ROOT'),
      workspaces: exporterWorkspaces,
      partitions: () => numberSetting('WEIR_PARTITIONS', 1, 256) ?? DEFAULT_PARTITIONS,
      rate: () => defaultLimit('rate', CLUSTER_LIMITS),
      size: () => defaultLimit('size', CLUSTER_LIMITS),
      logLevel,
      drainSeconds: () =>
        numberSetting('WEIR_DRAIN_SECONDS', 0, 10) ?? (LOOPBACK.test(host) ? 0 : DEFAULT_DRAIN_SECONDS),
    });
  const settings: Settings = {
    mode: 'cluster',
    machine: undefined,
    operatorToken,
    spareOperatorToken,
    operatorName: 'operator',
    exportRoot: exportRoot && resolve(exportRoot),
    partitions,
    quotas: { rate, size },
    deliversInBackground: true,
    exporterWorkspaces: workspaces,
    instanceId: randomUUID(),
    logPrefix: config.kafka.prefix,
  };
  return { ...config, settings };
}

function databaseUrl(): string {
  const url = requiredSetting('WEIR_DATABASE_URL');
  if (/^(postgres(ql)?:\/\/|socket:|\/)/.test(url)) return url;
  throw invalidSetting('WEIR_DATABASE_URL must look like postgres://user:password@host:5432/database.');
}

function token(name: string): string {
  const given = requiredSetting(name);
  if (given.length >= MIN_TOKEN_LENGTH && !/\s/.test(given)) return given;
  throw invalidSetting(`${name} must have at least ${MIN_TOKEN_LENGTH} characters, and no spaces.`);
}

function addressOf(service: ServiceName, schemes: RegExp): URL | undefined {
  const name = `WEIR_${service.toUpperCase()}_URL`;
  const url = setting(name);
  if (url === undefined) return undefined;
  if (schemes.test(url) && URL.canParse(url)) return new URL(url);
  throw invalidSetting(`${name} must be the ${service}'s own address, such as http://weir-${service}:7411.`);
}

/** The workspaces that an exporter is dedicated to, or undefined for one of the shared pool. */
function exporterWorkspaces(): string[] | undefined {
  const names = setting('WEIR_EXPORTER_WORKSPACES')
    ?.split(',')
    .map((name) => name.trim());
  if (!names || names.every((name) => workspaceName.safeParse(name).success)) return names;
  throw invalidSetting('WEIR_EXPORTER_WORKSPACES must list names of workspaces, such as acme,globex.');
}

function logLevel(): LogThreshold {
  const level = LOG_LEVELS.find((known) => known === (setting('WEIR_LOG_LEVEL') ?? 'info'));
  if (level) return level;
  throw invalidSetting(`WEIR_LOG_LEVEL must be one of ${LOG_LEVELS.join(', ')}.`);
}

function numberSetting(name: string, least: number, most: number): number | undefined {
  const text = setting(name);
  if (text === undefined) return undefined;
  const number = parseWholeNumber(text, least, most);
  if (number !== undefined) return number;
  throw invalidSetting(`${name} must be a whole number from ${least} to ${most}.`);
}
