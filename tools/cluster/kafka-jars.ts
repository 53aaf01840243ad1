import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { Program } from './programs';

export const KAFKA_VERSION = '4.4.0';
const SLF4J_VERSION = '2.0.17';
const COPY_DEPENDENCIES = 'org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies';
const LOGGING = [`org.slf4j:slf4j-api:${SLF4J_VERSION}`, `org.slf4j:slf4j-simple:${SLF4J_VERSION}`];

export function kafkaClassPath(): Promise<string> {
  return classPathOf(`kafka-${KAFKA_VERSION}`, [`org.apache.kafka:kafka_2.13:${KAFKA_VERSION}`]);
}

/**
 * Of these artifacts, each `group:name:version`, and all that they need. Maven fetches the jars once, into
 * `.cache/` of the working directory.
 */
export async function classPathOf(name: string, artifacts: string[]): Promise<string> {
  const jars = resolve('.cache', name);
  if (!existsSync(jars)) await fetchJars(jars, [...artifacts, ...LOGGING]);
  return join(jars, '*');
}

function pomOf(artifacts: string[]): string {
  const dependencies = artifacts.map((artifact) => {
    const [group, name, version] = artifact.split(':');
    return `<dependency><groupId>${group}</groupId><artifactId>${name}</artifactId><version>${version}</version></dependency>`;
  });
  return `<project xmlns="http://maven.apache.org/POM/4.0.0">
    <modelVersion>4.0.0</modelVersion>
    <groupId>weir</groupId><artifactId>local-kafka</artifactId><version>0</version>
    <dependencies>${dependencies.join('')}</dependencies>
  </project>`;
}

async function fetchJars(jars: string, artifacts: string[]): Promise<void> {
  await mkdir('.cache', { recursive: true });
  const project = await mkdtemp(`${jars}-fetch-`);
  await writeFile(join(project, 'pom.xml'), pomOf(artifacts));
  await new Program(
    'Maven, fetching Kafka,',
    ['mvn', '--batch-mode', '--quiet', COPY_DEPENDENCIES, '-DoutputDirectory=jars', '-DincludeScope=runtime'],
    join(project, 'maven.log'),
    { cwd: project },
  ).succeeds();
  // The cache appears whole or not at all, and another run may have filled it meanwhile.
  await rename(join(project, 'jars'), jars).catch((error: unknown) => {
    if (!existsSync(jars)) throw error;
  });
  await rm(project, { recursive: true });
}
