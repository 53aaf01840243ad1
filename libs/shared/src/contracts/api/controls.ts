import { z } from 'zod';
import { EXPORTS, OWNERSHIPS, SETTABLE_CLASSES } from '../controls';
import { SERVICES } from '../routes';
import { count, instant, label, nothing } from './fields';

const MAX_AUDIT_ENTRIES = 1000;
const CENTURY_SECONDS = 100 * 365 * 86_400;

const control = z.object({
  class: z.string(),
  storage: z.string().nullable().describe('Its main table. Null when Weir does not hold it'),
  ownership: z.enum(OWNERSHIPS),
  retention: z.string(),
  deletion: z.string(),
  export: z.enum(EXPORTS),
  dormant: z.boolean(),
  tables: z.array(z.object({ name: z.string(), derived: z.boolean() })),
});
export type ControlInfo = z.infer<typeof control>;

const auditEntry = z.object({
  at: instant,
  service: z.enum(SERVICES),
  type: z.string(),
  actor: z.string().nullable().describe('Null when Weir acted by itself'),
  details: z.record(z.string(), z.unknown()),
});
export type AuditEntry = z.infer<typeof auditEntry>;

const auditFilter = z.strictObject({
  since: instant.optional(),
  until: instant.optional().describe('Exclusive'),
  actor: label.optional(),
  type: label.optional().describe('A type, or the start of one, such as "rule"'),
  service: z.enum(SERVICES).optional(),
  limit: z.coerce.number<number>().int().min(1).max(MAX_AUDIT_ENTRIES).default(100),
});
export type AuditFilter = z.output<typeof auditFilter>;

const limit = z.object({
  class: z.string(),
  seconds: count.nullable().describe('Null keeps it for ever'),
  firm: z.boolean().describe("The workspace's own limit, which does not wait for delivery"),
});
export type RetentionLimit = z.infer<typeof limit>;

const warning = z.object({
  sink: z.string(),
  class: z.string(),
  rows: count.describe('Not passed by the sink, and more than half-way to expiry'),
  expiresAt: instant.describe('Of the oldest'),
});
export type RetentionWarning = z.infer<typeof warning>;

const clockDoubt = z
  .object({ from: instant, to: instant, daysLeft: count.describe('Days of use, until it is believed') })
  .describe('A jump of the clock that is not believed yet. Nothing expires by the time that it added');
export type ClockDoubt = z.infer<typeof clockDoubt>;

const removed = z.object({ class: z.string(), count, lastAt: instant });
export type Removed = z.infer<typeof removed>;

const retention = z.object({
  limits: z.array(limit),
  warnings: z.array(warning).nullable().describe('Null when the exporter could not be asked'),
  removed: z.array(removed).optional().describe('What has expired in the last 7 days, if anything'),
  clock: clockDoubt.optional(),
});

const gap = z.object({ sink: z.string(), rows: count });
export type Gap = z.infer<typeof gap>;

const rebuilt = z.object({ rebuilt: z.record(z.string(), count).describe('Rows, by table') });

export const controlSchemas = {
  listControls: { input: nothing, reply: z.array(control) },
  listAudit: {
    input: auditFilter,
    reply: z.array(auditEntry).describe('The newest that match, oldest first'),
  },
  showRetention: { input: nothing, reply: retention },
  setRetention: {
    input: z.strictObject({
      class: z.enum(SETTABLE_CLASSES),
      keep: z.union(
        [
          z.int().min(1).max(CENTURY_SECONDS, 'A limit is at most 100 years. For more, give "forever"'),
          z.enum(['forever', 'default']),
        ],
        'Give a whole number of seconds, up to 100 years, or "forever" or "default"',
      ),
    }),
    reply: retention,
  },
  applyRetention: {
    input: z.strictObject({
      ifDue: z.boolean().default(false).describe('Do nothing if it has just run'),
      trustClock: z.boolean().default(false).describe('The clock is right, however it has jumped'),
    }),
    reply: z.object({
      expired: z.record(z.string(), count).describe("Of the workspace's own things, by class"),
      gaps: z.array(gap).describe('Rows that a firm limit removed before a sink had passed them'),
      kept: z
        .array(z.object({ sink: z.string(), runs: count }))
        .optional()
        .describe("Runs that are due, and stay because the sink's copy is missing, changed or out of reach"),
      clock: clockDoubt.optional(),
    }),
  },
  replayRuns: { input: nothing, reply: rebuilt },
  replayReceipts: { input: nothing, reply: rebuilt },
};
