import { FEATURES } from '@weir/agents/all-clients';
import { z } from 'zod';
import { WITHHOLDING_REASONS } from '../privacy';
import { count, label, nothing } from './fields';

const reason = z.enum(WITHHOLDING_REASONS);
const feature = z.enum(Object.keys(FEATURES));

export const heldCount = z.object({
  sessions: count.describe('Those with rows that a release would let go'),
  features: z
    .partialRecord(feature, count)
    .describe("How many of them each client's feature holds back. It can be switched off"),
  isPartial: z
    .literal(true)
    .optional()
    .describe('There may be more: the store is too large to check at once, or some rows have no verdict'),
});
export type HeldCount = z.infer<typeof heldCount>;

export const heldRows = z.object({
  rows: count.describe('Those that a release would let go'),
  because: z
    .array(
      z.object({
        reason,
        path: z.string().nullable(),
        isErased: z
          .literal(true)
          .optional()
          .describe('What the session saw has been erased, and its path with it'),
        feature: feature.optional(),
        rows: count,
      }),
    )
    .describe('A row is counted under each thing that holds it'),
});
export type HeldRows = z.infer<typeof heldRows>;

const releasePreview = z.object({
  session: z.string().describe('The whole id'),
  rows: count,
  sessions: z
    .array(heldRows.extend({ session: z.string() }))
    .describe('Those of it, its sub-agents and its forks that have held rows'),
  staying: z.partialRecord(reason, count).describe('Withheld rows that no release lets go'),
  ticket: z.string().describe('Stands for just these rows and causes. The release takes it'),
});
export type ReleasePreview = z.infer<typeof releasePreview>;

export const holdSchemas = {
  countHeld: { input: nothing, reply: heldCount },
  previewRelease: {
    input: z.strictObject({ id: label.describe("A session's id, or a start that no other has") }),
    reply: releasePreview,
  },
  releaseSession: {
    input: z.strictObject({ id: label, ticket: z.string().min(1).describe("From the release's preview") }),
    reply: z.object({ rows: count, sessions: count }),
  },
};
