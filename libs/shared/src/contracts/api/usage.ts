import { z } from 'zod';
import { captureSchemas } from './capture';
import { count } from './fields';

const filters = captureSchemas.queryRows.input.omit({ grep: true, limit: true }).shape;

const grouping = z.enum(['day', 'model', 'dir', 'session']);
export type UsageGrouping = z.infer<typeof grouping>;

const usageCounts = z.object({
  input: count.describe('Neither read from a cache nor written to one'),
  output: count.describe('Reasoning included'),
  cacheRead: count,
  cacheWrite: count,
});
export type UsageCounts = z.infer<typeof usageCounts>;

const usageLine = z.object({
  key: z.string().nullable().describe('Null for replies whose day, model or directory is not known'),
  ...usageCounts.shape,
});
export type UsageLine = z.infer<typeof usageLine>;

export const usageSchemas = {
  usage: {
    input: z.strictObject({
      by: grouping.default('day'),
      timeZone: z
        .string()
        .min(1)
        .max(64)
        .default('UTC')
        .describe('An IANA name. It places the days, and a "since" or "until" that is a date alone'),
      ...filters,
    }),
    reply: z.array(usageLine).describe('Days in order; anything else with the most tokens first'),
  },
};
