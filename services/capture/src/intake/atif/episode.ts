import { hash } from 'node:crypto';
import { relative } from 'node:path';
import { asObject, asText } from '@weir/agents/json';
import type { FileNote } from '@weir/shared/contracts/api';
import { isoTime } from '@weir/agents/iso-time';
import { redact } from '../../rows/redaction/redact';
import { type FinishedEpisode, type Json, jsonOf, type StepInput } from '../../runs/model/commands';
import { objectOf } from '../../runs/model/run-rows';
import { MAX_PAYLOAD_BYTES } from '../../runs/recording/clean-command';
import { BadFile } from './json-file';
import type { Thread, ThreadStep } from './thread';
import { stepTokens, totalTokens } from './tokens';

const MAX_NAME_LENGTH = 512;

/** What a trial's other files, or a lone file's place, say about an episode. */
interface EpisodeFacts {
  /** The trial's folder, or the lone file. */
  path: string;
  /** Files are named from here. */
  folder: string;
  /** What tells it from another episode with the same steps. */
  identity: unknown[];
  trial?: string;
  task?: unknown;
  agent?: unknown;
  model?: unknown;
  startedAt?: unknown;
  endedAt?: unknown;
  modifiedMs: number;
  reward?: Json;
  outcome?: Json;
  /** It can no longer grow. */
  isFinal: boolean;
}

export interface ReadEpisode extends Omit<FinishedEpisode, 'id'> {
  /** A digest of the episode up to each step, and then, if it has one, up to its reward. */
  prefixes: string[];
  /** Of all of it. No digest depends on a secret, a path or a file's layout. */
  digest: string;
  /** Digests of its parts, which stay the same wherever they are copied. The first stands for the whole. */
  marks: string[];
  /** Of a lone file: digests of its path and of its inode. */
  file?: string[];
  isFinal: boolean;
  /** Where its files really are. */
  folders: string[];
  files: number;
  bytes: number;
  warnings: FileNote[];
}

export function episodeOf(thread: Thread, facts: EpisodeFacts): ReadEpisode {
  const { reward, outcome, isFinal } = facts;
  const own = thread.documents.filter(({ isSubagent }) => !isSubagent);
  const agent = asObject(own[0]?.trajectory.value.agent);
  const steps = thread.steps.map((step) => stepOf(step, thread));
  const times = steps.flatMap(({ time }) => time ?? []).sort();
  const endedAt = isoTime(facts.endedAt) ?? times.at(-1);
  const startedAt =
    isoTime(facts.startedAt) ?? times[0] ?? endedAt ?? new Date(facts.modifiedMs).toISOString();
  const documents = thread.documents.map(({ trajectory: { file, header }, isSubagent }) =>
    objectOf(
      { file: relative(facts.folder, file), subagent: isSubagent || undefined },
      { trajectory: header },
    ),
  );
  const metadata = objectOf(
    { format: 'atif', trial: facts.trial },
    { documents: Buffer.from(`[${documents.join(',')}]`) },
  );
  if (Math.max(metadata.length, outcome?.length ?? 0) > MAX_PAYLOAD_BYTES - 8192)
    throw new BadFile(facts.path, 'What it holds besides steps is over the limit of 64 MiB.');

  let digest = hash('sha256', `atif${contentDigest(jsonOf(facts.identity))}`);
  const extend = (part: string): string => (digest = hash('sha256', digest + part));
  const ofSteps = steps.map(({ observation }) => contentDigest(observation));
  const ofHeaders = thread.documents.map(({ trajectory }) => contentDigest(trajectory.header));
  const ofOutcome = contentDigest(outcome ?? jsonOf(null));
  const prefixes = [...ofSteps, ...(reward ? [contentDigest(reward)] : [])].map(extend);
  ofHeaders.forEach(extend);
  const ofDocuments = new Map(thread.documents.map((document, at) => [document, [ofHeaders[at]!]]));
  thread.steps.forEach(({ document }, at) => ofDocuments.get(document)!.push(ofSteps[at]!));
  // Trials of a scripted agent can have the same trajectory, so one that has a result is known by that too.
  const marks = [
    ...(isFinal ? [[...ofHeaders, ...ofSteps, ofOutcome]] : []),
    ...[...ofDocuments.values()].filter((parts) => parts.length > 1),
  ].map((parts) => hash('sha256', parts.join()));
  const last = own.at(-1);
  const ofLast = steps.filter((_, at) => thread.steps[at]!.document === last).map(({ tokens }) => tokens);
  return {
    opening: {
      time: startedAt,
      task: nameOf(facts.task),
      agent: nameOf(agent?.name) ?? nameOf(facts.agent),
      model: evaluatedModel(thread, nameOf(facts.model)) ?? steps.find(({ model }) => model)?.model,
      metadata,
    },
    steps,
    closing: {
      time: endedAt ?? startedAt,
      reward,
      outcome,
      tokens: last && totalTokens(last.trajectory.value, ofLast),
    },
    prefixes,
    digest: extend(ofOutcome),
    marks,
    isFinal,
    folders: thread.folders,
    files: thread.files.size,
    bytes: thread.bytes + metadata.length + (outcome?.length ?? 0),
    warnings: thread.warnings,
  };
}

/** The recorder redacts names, but it would not know a secret that had been cut short. */
export function nameOf(value: unknown): string | undefined {
  const name = asText(value);
  if (!name || name.length <= MAX_NAME_LENGTH) return name;
  return (JSON.parse(redact(JSON.stringify(name))) as string).slice(0, MAX_NAME_LENGTH);
}

/** Ids come from these, and a digest of the original would confirm a guess at its secret. */
function contentDigest(json: Json): string {
  const text = json.toString('latin1');
  const redacted = redact(text);
  return hash('sha256', redacted === text ? json : Buffer.from(redacted, 'latin1'));
}

function isOfSubagent({ value, document }: ThreadStep): boolean {
  return document.isSubagent || asObject(value.extra)?.is_sidechain === true;
}

function statedModel({ trajectory }: ThreadStep['document']): string | undefined {
  return nameOf(asObject(trajectory.value.agent)?.model_name);
}

/** A trajectory's header may name a helper model. The trial's result knows better, and so do the agent's own steps. */
function evaluatedModel({ documents, steps }: Thread, ofResult: string | undefined): string | undefined {
  const stated = documents[0] && statedModel(documents[0]);
  // The result leaves out the provider.
  if (ofResult) return stated?.endsWith(`/${ofResult}`) ? stated : ofResult;
  const counts = new Map<string, number>(stated ? [[stated, 0]] : []);
  for (const step of steps) {
    if (step.value.source !== 'agent' || isOfSubagent(step)) continue;
    const model = nameOf(step.value.model_name) ?? statedModel(step.document);
    if (model) counts.set(model, (counts.get(model) ?? 0) + 1);
  }
  const [commonest] = [...counts].sort(([, one], [, other]) => other - one)[0] ?? [];
  return commonest && stated?.endsWith(`/${commonest}`) ? stated : commonest;
}

function stepOf(step: ThreadStep, thread: Thread): StepInput {
  const { value, json, document } = step;
  const stated = statedModel(document);
  // With none, the row has the episode's.
  const isEpisodes = !document.isSubagent && stated === statedModel(thread.documents[0]!);
  return {
    observation: json,
    time: isoTime(value.timestamp) ?? undefined,
    model: nameOf(value.model_name) ?? (isEpisodes ? undefined : stated),
    tokens: stepTokens(value, document.trajectory.value),
    metadata: jsonOf({
      document: document.number,
      subagent: isOfSubagent(step) || undefined,
      copied: value.is_copied_context === true || undefined,
    }),
  };
}
