import { z } from 'zod';
import { count, instant, label, list, nothing, path } from './fields';

/** Without one of these a segment's rows cannot be read. `segment` is its table row. */
export const VITAL_PARTS = ['segment', 'key', 'index', 'body'] as const;
const part = z.enum([
  ...VITAL_PARTS,
  'entry',
  'usage',
  'facts',
  'row-keys',
  'messages',
  'cursor',
  'import',
  'run',
]);
export type DamagedPart = z.infer<typeof part>;

const damage = z.object({
  part,
  segment: z.string().nullable().describe('Its partition and sequence number, as in 0/12'),
  session: z.string().nullable().describe('For an admin only, and only where that can be told'),
  rows: count.nullable().describe('Of the segment'),
  foundAt: instant,
  isLost: z.boolean().describe('A repair has been tried, and has failed'),
});
export type DamageInfo = z.infer<typeof damage>;

const repair = damage.extend({
  how: z
    .enum(['corrected', 'transcripts', 'sink', 'rebuilt'])
    .describe('From its own seal, from a copy of its rows, or from what else is stored'),
  isStricter: z.boolean().describe('Something could not be known again, so Weir holds back more than before'),
});
export type Repair = z.infer<typeof repair>;

const checked = z.object({
  segments: count,
  rows: count,
  bytes: count,
  sessions: count,
  next: z.string().optional().describe('Give it as "after". Left out when all has been checked'),
});
export type CheckedPage = z.infer<typeof checked>;

export const gap = z.object({
  sink: z.string(),
  segments: z.array(z.string()),
  rows: count,
  recordedAt: instant,
});
export type SinkGap = z.infer<typeof gap>;

export const damageSchemas = {
  listDamage: { input: nothing, reply: z.array(damage) },
  checkStore: { input: z.strictObject({ after: label.optional() }), reply: checked },
  repairStore: {
    input: z.strictObject({
      paths: list(path, 1000)
        .prefault([])
        .describe("Where this machine's transcripts are. For the operator only"),
    }),
    reply: z.array(repair),
  },
  discardLost: {
    input: z.strictObject({ segments: list(label, 10_000) }),
    reply: z.object({ segments: count, rows: count }),
  },
  listGaps: { input: z.strictObject({ sink: z.string().optional() }), reply: z.array(gap) },
};
