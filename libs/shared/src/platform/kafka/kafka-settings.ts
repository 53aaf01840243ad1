import { readFileSync } from 'node:fs';
import type { ConnectionOptions } from 'node:tls';
import type { SASLOptions } from 'kafkajs';
import { messageOf, Problem } from '../../contracts/problems';
import { readAll } from '../settings';

export interface KafkaSettings {
  brokers: string[];
  /** Begins the name of every topic, so that several Weirs can share one Kafka cluster. */
  prefix: string;
  /** Names this process among its replicas. A restarted process takes the same name. */
  replica?: string;
  ssl?: ConnectionOptions;
  sasl?: SASLOptions;
}

type Env = Record<string, string | undefined>;

const BROKER = /^[\w.-]+:\d{1,5}$/;
const PREFIX = /^[\w.-]{1,100}$/;
const SASL_MECHANISMS = ['plain', 'scram-sha-256', 'scram-sha-512'] as const;

export function kafkaSettingsFrom(env: Env): KafkaSettings {
  return readAll({
    brokers: () => brokersFrom(env),
    prefix: () => prefixFrom(env),
    ssl: () => tlsFrom(env),
    sasl: () => saslFrom(env),
  });
}

function brokersFrom(env: Env): string[] {
  const brokers = (env.WEIR_KAFKA_BROKERS ?? '').split(',').map((broker) => broker.trim());
  if (!brokers.every((broker) => BROKER.test(broker))) {
    throw invalid('Set WEIR_KAFKA_BROKERS to one or more host:port, separated by commas.');
  }
  return brokers;
}

function prefixFrom(env: Env): string {
  const prefix = env.WEIR_KAFKA_PREFIX || 'weir';
  if (!PREFIX.test(prefix)) {
    throw invalid('WEIR_KAFKA_PREFIX may hold up to 100 letters, digits, dots, hyphens and underscores.');
  }
  return prefix;
}

function tlsFrom(env: Env): ConnectionOptions | undefined {
  const ca = fileNamedBy(env, 'WEIR_KAFKA_TLS_CA_FILE');
  const cert = fileNamedBy(env, 'WEIR_KAFKA_TLS_CERT_FILE');
  const key = fileNamedBy(env, 'WEIR_KAFKA_TLS_KEY_FILE');
  if ((cert === undefined) !== (key === undefined)) {
    throw invalid('Set both WEIR_KAFKA_TLS_CERT_FILE and WEIR_KAFKA_TLS_KEY_FILE, or neither.');
  }
  const hasFiles = (ca ?? cert) !== undefined;
  const wanted = env.WEIR_KAFKA_TLS || String(hasFiles);
  if (wanted === 'true') return { ca, cert, key };
  if (wanted !== 'false') throw invalid('Set WEIR_KAFKA_TLS to true or false.');
  if (hasFiles) throw invalid('WEIR_KAFKA_TLS is false, yet a certificate file is named. Unset one of them.');
  return undefined;
}

function saslFrom(env: Env): SASLOptions | undefined {
  const named = env.WEIR_KAFKA_SASL_MECHANISM?.toLowerCase();
  const username = env.WEIR_KAFKA_SASL_USERNAME;
  const password =
    env.WEIR_KAFKA_SASL_PASSWORD || fileNamedBy(env, 'WEIR_KAFKA_SASL_PASSWORD_FILE')?.replace(/\r?\n$/, '');
  if (!named && !username && !password) return undefined;
  const mechanism = SASL_MECHANISMS.find((known) => known === named);
  if (!mechanism) throw invalid(`Set WEIR_KAFKA_SASL_MECHANISM to one of ${SASL_MECHANISMS.join(', ')}.`);
  if (!username || !password) {
    throw invalid('SASL needs WEIR_KAFKA_SASL_USERNAME, and WEIR_KAFKA_SASL_PASSWORD or its _FILE form.');
  }
  return { mechanism, username, password };
}

function fileNamedBy(env: Env, variable: string): string | undefined {
  const path = env[variable];
  try {
    return path ? readFileSync(path, 'utf8') : undefined;
  } catch (error) {
    throw invalid(`The file that ${variable} names cannot be read: ${messageOf(error)}`);
  }
}

function invalid(message: string): Problem {
  return new Problem(400, 'invalid-setting', message);
}
