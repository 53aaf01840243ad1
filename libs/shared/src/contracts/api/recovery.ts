import { z } from 'zod';
import { count, nothing } from './fields';

const takenBack = z.object({
  sink: z.string(),
  rows: count.describe('Those that the store lacked, and now has'),
  duplicates: count,
  ignored: count.describe('Those that have been erased since, or that a rule now keeps out'),
  problem: z.string().nullable().describe('Why its copy could not be read to its end'),
});
export type TakenBack = z.infer<typeof takenBack>;

export const recoverySchemas = {
  restoreRows: {
    input: z.strictObject({ sink: z.string().optional() }),
    reply: z.object({ sinks: z.array(takenBack).describe('Those that can be read back') }),
  },
  repairSafeguards: {
    input: nothing,
    reply: z.object({ written: z.array(z.string()).describe('The files that were missing or damaged') }),
  },
};
