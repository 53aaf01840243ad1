import { z } from 'zod';
import { WITHHOLDING_REASONS } from '../privacy';
import { gap } from './damage';
import { count, instant, label, list, nothing, path, sinkName } from './fields';
import { heldCount } from './holds';

const FORMATS = ['jsonl', 'jsonl.gz', 'parquet', 'iceberg'] as const;
const format = z.enum(FORMATS, `Choose one of ${FORMATS.join(', ')}`);

const sink = z.object({
  id: z.string(),
  name: z.string(),
  kind: z.enum(['dir', 's3', 'webhook', 'forward', 'kafka']),
  target: z.string(),
  format,
  credential: z.string().optional(),
  endpoint: z.string().optional(),
  region: z.string().optional(),
  only: z.array(z.string()),
  sources: z.array(z.string()),
  flushSeconds: count,
  paused: z.boolean(),
  awaitsConsent: z.literal(true).optional().describe('It is paused because nobody has said yes to it yet'),
  heldSince: instant.optional().describe('It is paused for review, because the data was restored'),
  createdAt: instant,
});
export type SinkInfo = z.infer<typeof sink>;

export const receipt = z.object({
  exportId: z.string(),
  sink: z.string(),
  run: z.string().optional().describe('The id of the run that the object holds, for a run export'),
  location: z.string(),
  contentHash: z.string(),
  byteCount: count,
  rows: count,
  withheld: count,
  deliveredAt: instant,
  repaired: z
    .object({
      replaces: z.string().describe('The export id of the receipt that it took the place of'),
      withheld: count.describe('Rows that were left out because they had become private'),
      gone: count.describe('Rows that were left out because they were erased, expired or lost'),
    })
    .optional()
    .describe('Given if a repair could not write the same bytes again. A run export then has no object'),
});
export type Receipt = z.infer<typeof receipt>;

const reason = z.enum(WITHHOLDING_REASONS);
export const reasonCounts = z.partialRecord(reason, count);
export type ReasonCounts = z.infer<typeof reasonCounts>;

const sinkFailure = z.object({ sink: z.string(), code: z.string(), reason: z.string() });
export type SinkFailure = z.infer<typeof sinkFailure>;

const exportResult = z.object({
  rows: count,
  withheld: count,
  bytes: count,
  receipts: z.array(receipt),
  withheldBy: reasonCounts,
  held: heldCount.optional().describe('Of the workspace. Given if some of the withheld rows are held'),
  failed: z.array(sinkFailure),
  paused: z.array(z.string()).describe('Sinks that were left out'),
});
export type ExportResult = z.infer<typeof exportResult>;

const repairResult = exportResult.omit({ held: true }).extend({
  checked: count.describe('Receipts whose objects were looked for'),
  gone: count.describe('Rows that were left out because they were erased, expired or lost'),
  setAside: z
    .array(z.object({ sink: z.string(), location: z.string(), keptAt: z.string() }))
    .describe('Changed objects, and where in the target they are kept'),
  rebuilt: z.array(z.string()).describe('Sinks whose Iceberg metadata was written again'),
  unread: z.array(z.string()).describe('Sinks that cannot be read back, and so not repaired'),
});
export type RepairResult = z.infer<typeof repairResult>;

const preview = z.object({
  sink: z.string(),
  rows: count,
  withheld: count,
  withheldBy: reasonCounts,
  held: heldCount.optional().describe('Of these rows. Left out if none is held'),
  directories: z.array(
    z.object({
      directory: z.string().nullable(),
      rows: count,
      withheld: count,
      because: z.array(z.object({ reason, path: z.string().nullable(), rows: count })),
    }),
  ),
});
export type Preview = z.infer<typeof preview>;

const sinkStatus = z.object({
  name: z.string(),
  target: z.string(),
  state: z.enum(['caught-up', 'behind', 'waiting', 'paused']),
  waiting: z
    .object({
      code: z.string(),
      reason: z.string(),
      remedy: z.string().optional().describe('What to do about it, unless the reason says so'),
      since: instant,
      nextTryAt: instant.nullable().describe('Null while it is trying, or when no server runs'),
    })
    .nullable(),
  damagedSegments: count
    .optional()
    .describe('Segments that it went round because of damage, and has yet to send'),
  backlog: count.describe('Rows that the sink has not passed yet'),
  rows: count,
  bytes: count,
  withheld: count,
  withheldBy: reasonCounts,
  lastDeliveredAt: instant.nullable(),
});
export type SinkStatus = z.infer<typeof sinkStatus>;

const verificationFault = z.object({
  sink: z.string(),
  location: z.string().nullable(),
  reason: z.string(),
  isRemoved: z.literal(true).optional().describe('The sink was removed, so it cannot be repaired'),
});
export type VerificationFault = z.infer<typeof verificationFault>;

const sinkReview = z.object({
  sink: z.string(),
  heldSince: instant,
  staysPaused: z.boolean().describe('Ending its hold leaves it paused, as it was'),
  isReadBack: z.boolean().describe('If not, it may get rows that it has already'),
  problem: z.string().nullable().describe('Why reading it back failed'),
  found: z.array(receipt).describe('The objects of rows that it got after the backup'),
});
export type SinkReview = z.infer<typeof sinkReview>;

const exportPosition = z.record(z.string().max(100), count);
export type ExportPosition = z.infer<typeof exportPosition>;

const named = z.strictObject({ name: z.string() });
const maybeOneSink = z.strictObject({ sink: z.string().optional() });
const backfill = named.extend({ dir: path.optional(), session: label.optional() });

export const exporterSchemas = {
  addSink: {
    input: z.strictObject({
      name: sinkName,
      target: path,
      format: format.default('jsonl'),
      credential: sinkName.optional(),
      endpoint: z
        .url({ protocol: /^https?$/, error: 'Give a whole address, such as https://minio.example.com:9000' })
        .optional()
        .describe('Of an S3-compatible store'),
      region: z
        .string()
        .regex(/^[\w-]{1,64}$/, 'A region is up to 64 letters, digits, "-" or "_", such as eu-west-1')
        .optional(),
      from: z.enum(['start', 'now']).default('start'),
      only: list(path, 100).prefault([]),
      sources: list(label, 100).prefault([]),
      flushSeconds: z
        .int('Give a whole number of seconds, from 1 to 86400 (a day)')
        .min(1)
        .max(86_400)
        .default(10),
      paused: z.boolean().default(false),
      awaitsConsent: z
        .literal(true)
        .optional()
        .describe('Add it paused, and say so until it is first resumed'),
    }),
    reply: sink,
  },
  listSinks: { input: nothing, reply: z.array(sink) },
  pauseSink: { input: named, reply: sink },
  resumeSink: { input: named, reply: sink },
  removeSink: { input: named, reply: sink },
  previewSink: { input: named, reply: preview },
  previewBackfill: { input: backfill, reply: preview },
  backfillSink: { input: backfill, reply: exportResult },
  showExportPosition: { input: nothing, reply: exportPosition },
  exportRows: {
    input: maybeOneSink.extend({
      after: exportPosition
        .optional()
        .describe(
          'Report all that was delivered after this position, by the server too. Default: the present one',
        ),
      since: instant.optional().describe('The same, by time, which a wrong clock can upset'),
    }),
    reply: exportResult,
  },
  exportRun: { input: z.strictObject({ id: z.string(), sink: z.string() }), reply: receipt },
  listReceipts: {
    input: maybeOneSink.extend({
      limit: z.coerce
        .number<number>()
        .int()
        .min(1)
        .optional()
        .describe('Only the newest, still oldest first'),
      before: label
        .optional()
        .describe("Only those before the receipt with this export id, such as a page's first"),
    }),
    reply: z.array(receipt),
  },
  verifyReceipts: {
    input: maybeOneSink,
    reply: z.object({
      checked: count.describe('Receipts whose objects were read back'),
      failed: z.array(verificationFault),
      gaps: z.array(gap).optional().describe('Rows that were lost to damage and given up, if any'),
      unread: z
        .array(z.object({ sink: z.string(), receipts: count }))
        .optional()
        .describe('Sinks that cannot be read back, if there are any. Only their ranges were checked'),
      skipped: z
        .array(
          z.object({
            sink: z.string(),
            id: z.string(),
            receipts: count,
            because: z.enum(['removed', 'away']),
          }),
        )
        .optional()
        .describe(
          "Receipts whose objects were not looked for, if any. A removed sink's are, given its id as `sink`",
        ),
    }),
  },
  repairReceipts: {
    input: maybeOneSink.extend({
      newFolder: z
        .boolean()
        .default(false)
        .describe("If the sink's folder is away, take it for lost and make another"),
    }),
    reply: repairResult,
  },
  reviewRestore: {
    input: nothing,
    reply: z.object({
      restoredAt: instant.nullable().describe('When the restore was noticed. Null if none awaits a review'),
      lastRowAt: instant.nullable().describe("When the backup's newest row was recorded"),
      sinks: z.array(sinkReview),
    }),
  },
  status: {
    input: nothing,
    reply: z.object({ workspace: z.string(), rows: count, sinks: z.array(sinkStatus) }),
  },
};
