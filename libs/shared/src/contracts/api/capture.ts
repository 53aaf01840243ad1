import { z } from 'zod';
import { count, instant, label, list, nothing, path } from './fields';

const ingestCounts = z.object({ rows: count, duplicates: count, ignored: count, redacted: count });
export type IngestCounts = z.infer<typeof ingestCounts>;

const rejection = z.object({
  file: z.string(),
  /** Null when the whole file could not be read. */
  line: count.nullable(),
  reason: z.string(),
});
export type Rejection = z.infer<typeof rejection>;

const fileNote = z.object({ file: z.string(), reason: z.string() });
export type FileNote = z.infer<typeof fileNote>;

const importResult = ingestCounts.extend({
  files: count,
  pending: count,
  rejected: z.array(rejection),
  skipped: z.array(fileNote).describe('Files in a folder that are not transcripts'),
  waiting: z.array(fileNote).describe('Files with pending lines, and what they wait for'),
  warnings: z
    .array(fileNote)
    .optional()
    .describe('Trajectories and transcripts that were imported without a part'),
});
export type ImportResult = z.infer<typeof importResult>;

const importProgress = z.object({ bytesRead: count, bytesToRead: count, rows: count });
export type ImportProgress = z.infer<typeof importProgress>;

const deadLetter = z.object({
  topic: z.string(),
  partition: count,
  offset: count,
  bytes: count,
  reason: z.string(),
  at: instant,
});
export type DeadLetter = z.infer<typeof deadLetter>;

const row = z.object({
  id: z.string(),
  source: z.string(),
  actor: z.string(),
  machine: z.string().nullable(),
  session: z.string(),
  cwd: z.string().nullable(),
  time: z.string().nullable(),
  type: z.string().nullable(),
  file: z.string().optional(),
  line: z.int().optional(),
  paths: z.array(z.string()),
  data: z.unknown(),
});

const sourceName = z.string().min(1).max(128);

/** One line that a sender posts, or that a file of rows holds. */
export const postedRow = z.object({
  id: z.union([label, z.int()]).nullish(),
  source: sourceName,
  machine: label.nullish(),
  session: label,
  cwd: z.string().max(32_768).nullish(),
  time: z.union([z.string(), z.number()]).nullish(),
  type: z.string().max(512).nullish(),
  file: z
    .string()
    .min(1)
    .max(1024)
    .nullish()
    .catch(null)
    .describe('Dropped unless it is text of this length'),
  line: z.int().positive().nullish().catch(null).describe('Dropped unless it is a whole number from 1'),
  paths: list(z.string().min(1).max(32_768), 200_000).nullish(),
  origins: list(z.string().min(1).max(1024), 200_000)
    .nullish()
    .describe('Sessions that this one descends from'),
  data: z.unknown().nonoptional('Required'),
});

export const captureSchemas = {
  postRows: { input: nothing, line: postedRow, reply: ingestCounts },
  queryRows: {
    input: z.strictObject({
      session: label.optional(),
      source: label.optional(),
      actor: label.optional(),
      dir: path.optional(),
      since: z.union([instant, z.iso.date()]).optional(),
      until: z.union([instant, z.iso.date()]).optional().describe('Exclusive'),
      grep: z.string().min(1).max(4096).optional().describe('Plain text, in any letter case'),
      limit: z.coerce.number<number>().int().nonnegative().optional(),
      includeLocalOnly: z.union([z.boolean(), z.stringbool()]).optional(),
      from: path
        .optional()
        .describe("The caller's directory: an admin in a private one sees local-only rows"),
    }),
    reply: row,
  },
  importFiles: {
    input: z.strictObject({
      paths: z.array(path),
      rescan: z.boolean().default(false),
      found: z
        .boolean()
        .default(false)
        .describe('The paths were found, not named: missing or foreign ones are no fault'),
    }),
    reply: importResult,
  },
  previewImport: {
    input: z.strictObject({ paths: z.array(path) }),
    reply: z.object({
      files: count.describe('Transcripts that are new or have changed'),
      bytes: count.describe('Their whole size'),
      importedBefore: z
        .enum(['nothing', 'these-paths', 'other-paths'])
        .describe('`other-paths` if the last import passed over any of these transcripts'),
    }),
  },
  ingressStatus: {
    input: nothing,
    reply: z.object({
      topic: z.string().nullable().describe('Null in embedded mode'),
      deadLetters: count.describe('How many are kept, which is at most 1000'),
      newest: deadLetter.nullable(),
    }),
  },
  listDeadLetters: { input: nothing, reply: z.array(deadLetter) },
  importStatus: {
    input: nothing,
    reply: z.object({ running: importProgress.nullable(), waiting: z.array(fileNote) }),
  },
};
