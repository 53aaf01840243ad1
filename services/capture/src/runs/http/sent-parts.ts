import { describeIssues, type InputOf, sentStep, sentSteps } from '@weir/shared/contracts/api';
import { parseJson } from '@weir/shared/platform/http';
import { isAbsolutePath } from '@weir/shared/contracts/paths';
import { Problem } from '@weir/shared/contracts/problems';
import { elementsOf, membersOf } from '../../rows/lines/member-bytes';
import type { EpisodeClosing, EpisodeOpening, RunOpening, StepInput } from '../model/commands';

const MAX_NAME_LENGTH = 512;

// Names and numbers come from the validated input, and payloads from the body's own bytes.

export function runOpening(input: InputOf<'startRun'>, body: Buffer): RunOpening {
  const { manifest, cwd = null, name } = input;
  if (cwd !== null && !isAbsolutePath(cwd))
    throw new Problem(
      400,
      'invalid-request',
      'cwd: Give an absolute path, so that rules can be applied to it.',
    );
  return { manifest, cwd, name, ...playerOf(input), metadata: membersOf(body).get('metadata') };
}

export function episodeOpening(input: InputOf<'startEpisode'>, body: Buffer): EpisodeOpening {
  const members = membersOf(body);
  const name = nameOf(input.task);
  return {
    task: name ?? nameIn(input.task, 'id') ?? nameIn(input.task, 'name'),
    taskDetail: name === undefined && input.task != null ? members.get('task') : undefined,
    ...playerOf(input),
    seed: members.get('seed'),
    metadata: members.get('metadata'),
  };
}

export function closing({ reward, tokens }: InputOf<'endEpisode'>, body: Buffer): EpisodeClosing {
  const members = membersOf(body);
  return {
    outcome: members.get('outcome'),
    reward: reward == null ? undefined : members.get('reward'),
    tokens,
  };
}

export function stepsIn(body: Buffer): { steps: (StepInput & { executionId: string })[]; isArray: boolean } {
  const value = parseJson(body);
  const isArray = Array.isArray(value);
  const result = (isArray ? sentSteps : sentStep).safeParse(value);
  if (!result.success)
    throw new Problem(400, 'invalid-request', `${describeIssues(result.error)}. Nothing was stored.`);
  const spellings = isArray ? elementsOf(body) : [body];
  const steps = [result.data].flat().map(({ executionId, reward, tokens, model }, at) => {
    const members = membersOf(spellings[at]!);
    return {
      executionId: String(executionId),
      observation: members.get('observation')!,
      action: members.get('action'),
      reward: reward == null ? undefined : members.get('reward'),
      tokens,
      model,
      metadata: members.get('metadata'),
    };
  });
  return { steps, isArray };
}

/** Many harnesses keep these two in their metadata. */
function playerOf({
  agent,
  model,
  metadata,
}: InputOf<'startRun' | 'startEpisode'>): Pick<RunOpening, 'agent' | 'model'> {
  return { agent: agent ?? nameIn(metadata, 'agent'), model: model ?? nameIn(metadata, 'model') };
}

function nameIn(value: unknown, member: string): string | undefined {
  return nameOf((value as Record<string, unknown> | null | undefined)?.[member]);
}

function nameOf(value: unknown): string | undefined {
  if (Number.isSafeInteger(value)) return String(value);
  return typeof value === 'string' && value.length <= MAX_NAME_LENGTH ? value : undefined;
}
