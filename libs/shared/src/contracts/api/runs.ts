import { z } from 'zod';
import { count, instant, label, list, path } from './fields';

const DAY_SECONDS = 24 * 60 * 60;
const MAX_STEPS = 100_000;

const id = z.string();
const digest = z.string().regex(/^sha256:[0-9a-f]{64}$/, 'A digest is "sha256:" and 64 hexadecimal digits');
const payload = z.unknown().nonoptional('Required');
const version = z.union([label, z.number()]);
const player = { agent: label.nullish(), model: label.nullish() };
/** Bounded, so that no sum of them overflows. */
const reward = z.number().min(-1e100).max(1e100);
const flag = z.union([z.boolean(), z.stringbool()]);
const day = z.union([instant, z.iso.date()]);

const tokenCounts = z
  .strictObject({ input: count, output: count, cacheRead: count, cacheWrite: count })
  .partial();
export type TokenCounts = z.infer<typeof tokenCounts>;

export const sentStep = z.strictObject({
  executionId: z.union([label, z.int()], 'Required: a string of 1 to 512 characters, or an integer'),
  observation: payload,
  action: z.unknown().optional(),
  reward: reward.nullish(),
  tokens: tokenCounts.nullish(),
  model: label.nullish(),
  metadata: z.unknown().optional(),
});
export const sentSteps = list(sentStep, MAX_STEPS);

const recordedStep = z.object({ step: count.describe('From 1, within the episode') });
const ended = z.object({
  id,
  endedAt: instant,
  ignored: z.literal(true).optional().describe("The run's class is ignore, so no outcome or row was stored"),
});
const pinned = z.object({ id, pinned: z.boolean() });
const names = { agent: z.string().nullable(), model: z.string().nullable() };
const span = { startedAt: instant, endedAt: instant.nullable() };
const texts = { metadata: z.unknown(), outcome: z.unknown() };

const episodeSummary = z.object({
  id,
  number: count,
  state: z
    .enum(['running', 'ended', 'abandoned'])
    .describe('Abandoned: its run or its authority ended first'),
  task: z.string().nullable(),
  ...names,
  seed: z.unknown(),
  steps: count,
  reward: z.number().nullable().describe('The sum of its rewards'),
  ...span,
  expiresAt: instant.nullable(),
  ...texts,
});
export type EpisodeSummary = z.infer<typeof episodeSummary>;

const runSummary = z.object({
  id,
  state: z.enum(['running', 'ended']),
  name: z.string().nullable(),
  manifest: digest.nullable().describe('Null for an imported run'),
  actor: z.string(),
  cwd: z.string().nullable(),
  ...names,
  pinned: z.boolean(),
  localOnly: z.literal(true).optional().describe('No sink gets it'),
  episodeCount: count,
  steps: count,
  meanReward: z
    .number()
    .nullable()
    .describe('Over the scored episodes and the errored ones, which count as 0'),
  scored: count.describe('Episodes that have a reward'),
  errored: count.describe('Episodes that ended or were abandoned with none'),
  ...span,
  ...texts,
});
export type RunSummary = z.infer<typeof runSummary>;

const viewer = {
  includeLocalOnly: flag.optional(),
  from: path.optional().describe("The caller's directory: an admin in a private one sees local-only runs"),
};

export const runSchemas = {
  publishPack: {
    input: z.strictObject({ name: label, version, content: payload }),
    reply: z.object({ digest }),
  },
  publishManifest: {
    input: z.strictObject({
      name: label,
      version,
      packs: list(digest, 10_000),
      spec: z.unknown().optional(),
    }),
    reply: z.object({ digest }),
  },
  startRun: {
    input: z.strictObject({
      manifest: digest,
      cwd: path.nullish().describe('Absolute. The run takes its class'),
      name: label.nullish(),
      ...player,
      metadata: z.unknown().optional(),
    }),
    reply: z.object({ id, state: z.literal('running'), manifest: digest, startedAt: instant }),
  },
  listRuns: {
    input: z.strictObject({
      state: runSummary.shape.state.optional(),
      since: day.optional(),
      until: day.optional().describe('Exclusive. Both are compared with the start'),
      actor: label.optional(),
      manifest: digest.optional(),
      agent: label.optional(),
      model: label.optional(),
      task: label.optional(),
      pinned: flag.optional(),
      limit: z.coerce.number<number>().int().nonnegative().optional(),
      ...viewer,
    }),
    reply: z.array(runSummary),
  },
  showRun: {
    input: z.strictObject({ id, ...viewer }),
    reply: runSummary.extend({ episodes: z.array(episodeSummary) }),
  },
  startEpisode: {
    input: z.strictObject({
      id,
      task: z.unknown().optional().describe('A name, or any JSON, whose "id" or "name" is then the name'),
      seed: z.unknown().optional(),
      ...player,
      metadata: z.unknown().optional(),
      authoritySeconds: z
        .number()
        .positive()
        .max(30 * DAY_SECONDS)
        .default(DAY_SECONDS),
    }),
    reply: z.object({ id, number: count, authority: z.string(), expiresAt: instant }),
  },
  recordSteps: {
    input: z.strictObject({ id }),
    body: z.union([sentStep, sentSteps]),
    headers: ['Weir-Authority'],
    reply: z.union([recordedStep, z.array(recordedStep)]),
  },
  endEpisode: {
    input: z.strictObject({
      id,
      outcome: z.unknown().optional(),
      reward: reward.nullish().describe('For the episode as a whole'),
      tokens: tokenCounts.nullish(),
    }),
    reply: ended,
  },
  endRun: { input: z.strictObject({ id, outcome: z.unknown().optional() }), reply: ended },
  pinRun: { input: z.strictObject({ id }), reply: pinned },
  unpinRun: { input: z.strictObject({ id }), reply: pinned },
};
