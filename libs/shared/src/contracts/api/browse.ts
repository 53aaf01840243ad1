import { z } from 'zod';
import { WITHHOLDING_REASONS } from '../privacy';
import { captureSchemas } from './capture';
import { reasonCounts } from './exporter';
import { count, instant, label, nothing, privacyClass } from './fields';
import { heldRows } from './holds';
import { policySchemas } from './policy';

const { source, dir, since, until, grep, includeLocalOnly, from } = captureSchemas.queryRows.input.shape;
const viewer = { includeLocalOnly, from };
const held = includeLocalOnly.describe('Only those with rows that a release would let go. For an admin');
const time = z.string().nullable();
const cursor = z.string().max(256).optional().describe('The "next" of the page before');
const next = z.string().nullable().describe('Null on the last page');

function limit(usual: number, most: number): z.ZodDefault<z.ZodCoercedNumber<number>> {
  return z.coerce.number<number>().int().min(1).max(most).default(usual);
}

const directoryInfo = z.object({
  directory: z.string().nullable().describe('Null for rows with no cwd'),
  rows: count.describe('Recorded in this very directory, withheld ones included'),
  sessions: count,
  lastTime: time.describe('When a session that worked here was last active'),
  ...policySchemas.explainDirectory.reply.shape,
  rule: privacyClass.nullable().describe('The rule on this very directory, if it has one'),
  withheld: count.describe('Of its rows, those that no sink gets'),
  withheldBy: reasonCounts,
});
export type DirectoryInfo = z.infer<typeof directoryInfo>;

const sessionSummary = z.object({
  session: z.string(),
  source: z.string(),
  actor: z.string(),
  cwd: z.string().nullable(),
  title: z.string().nullable().describe("The agent's title for it, or else its first prompt"),
  firstTime: time,
  lastTime: time,
  rows: count.describe('Those that the caller may see. All else here is drawn from them alone'),
  withheld: count.describe('Of these rows, those that no sink gets'),
  hidden: count.describe('Further rows, which the caller may not see'),
});
export type SessionSummary = z.infer<typeof sessionSummary>;

const match = z.object({ text: z.string(), start: count, length: count });
export type Match = z.infer<typeof match>;

const listedSession = sessionSummary.extend({
  match: match.optional().describe('With grep: the first match and its surroundings, in UTF-16 units'),
  held: heldRows.optional().describe('With held. It counts hidden rows too'),
});
export type ListedSession = z.infer<typeof listedSession>;

const sessionEntry = z.union([
  z.object({
    line: z.string().describe("The row's JSON text"),
    withheld: z
      .object({ class: privacyClass, reason: z.enum(WITHHOLDING_REASONS), path: z.string().nullable() })
      .nullable()
      .describe('Why no sink gets it'),
  }),
  z.object({ hidden: count.describe('Rows in a row that the caller may not see') }),
]);
export type SessionEntry = z.infer<typeof sessionEntry>;

const bucket = z.enum(['minute', 'hour', 'day']);
export type Bucket = z.infer<typeof bucket>;

const deliveryPoint = z.object({ at: instant, rows: count, withheld: count, bytes: count });
export type DeliveryPoint = z.infer<typeof deliveryPoint>;

const episode = { id: z.string(), number: z.coerce.number<number>().int().min(0).max(2_147_483_647) };

const step = z.object({
  step: count,
  reward: z.number().nullable(),
  time,
  line: z.string().describe("The JSON text of the step's observation row"),
});
export type EpisodeStep = z.infer<typeof step>;

const rewardPoint = z.object({
  step: count.describe('The last step that the point stands for'),
  reward: z.number().describe('The mean of their rewards'),
  total: z.number().describe('The sum of all rewards up to here'),
});
export type RewardPoint = z.infer<typeof rewardPoint>;

export const browseSchemas = {
  listDirectories: {
    input: nothing,
    reply: z.object({
      default: privacyClass,
      directories: z
        .array(directoryInfo)
        .describe('Every cwd, every directory with a rule, and those where their paths part'),
    }),
  },
  listSessions: {
    input: z.strictObject({
      grep,
      source,
      dir,
      since,
      until,
      held,
      limit: limit(50, 200),
      cursor,
      ...viewer,
    }),
    reply: z.object({
      sessions: z.array(listedSession).describe('A search may give a short or empty page before its last'),
      next,
    }),
  },
  readSession: {
    input: z.strictObject({
      id: label,
      source,
      actor: label.optional(),
      limit: limit(200, 2000),
      cursor,
      ...viewer,
    }),
    reply: sessionSummary.extend({ entries: z.array(sessionEntry), next }),
  },
  listDeliveries: {
    input: z.strictObject({
      sink: z.string().optional(),
      since,
      bucket: bucket.optional().describe('In UTC. Default: one that fits the span'),
    }),
    reply: z.object({
      bucket,
      sinks: z.array(
        z.object({
          sink: z.string(),
          points: z.array(deliveryPoint).describe('Oldest first. Empty buckets are left out'),
        }),
      ),
    }),
  },
  listSteps: {
    input: z.strictObject({ ...episode, limit: limit(100, 1000), cursor, ...viewer }),
    reply: z.object({ steps: z.array(step), next }),
  },
  listRewards: {
    input: z.strictObject({ ...episode, points: limit(500, 5000), ...viewer }),
    reply: z.object({ stepsPerPoint: count, points: z.array(rewardPoint) }),
  },
};
