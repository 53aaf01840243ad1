import { z } from 'zod';
import { receipt } from './exporter';
import { count, instant, nothing, path, workspaceName } from './fields';

const erasureTarget = z.strictObject({
  kind: z.enum(['session', 'directory', 'run', 'actor']),
  target: path,
});
export type ErasureTarget = z.infer<typeof erasureTarget>;

const previewId = z.string().regex(/^[\da-f]{32}$/, "Give a preview's own id");
const confirming = {
  previewId: previewId.optional().describe('Erase nothing if that preview no longer holds'),
};

const copy = receipt.extend({
  kind: z
    .string()
    .optional()
    .describe("Of a sink that writes no files. The location is then the sink's address"),
});
const delivery = copy.partial({ deliveredAt: true });

const erasureRecord = z.object({
  erased: z.record(z.string(), count).describe('How many things of each class'),
  copies: z.array(copy).describe('Deliveries that hold its rows, those that had gone before too'),
  unconfirmed: z
    .array(delivery)
    .optional()
    .describe('Deliveries of erased rows that were begun and have no receipt. They may have arrived'),
  possibleCopies: z
    .array(delivery)
    .optional()
    .describe('Deliveries of rows that had expired or been erased before, and that may have been of this'),
  incomplete: z
    .array(z.enum(['restored', 'workspace-erased', 'not-searched']))
    .optional()
    .describe('Why there may be copies that are in none of these lists'),
  openDirectories: z
    .array(z.string())
    .optional()
    .describe('Beneath the directory, and left because of a full rule'),
  revoked: z
    .array(z.object({ id: z.string(), role: z.string(), isSignIn: z.boolean() }))
    .optional()
    .describe("The actor's live tokens and sign-ins"),
  leavesNoAdmin: z.literal(true).optional().describe("Those include the workspace's last admin token"),
  isOperator: z
    .literal(true)
    .optional()
    .describe("The actor's name is the operator's, whose own token stays"),
  damagedRows: count
    .optional()
    .describe('Those of the erased rows that went because they were damaged, and may not have matched'),
  late: z
    .record(z.string(), count)
    .optional()
    .describe(
      'Rows that came after the preview was confirmed: `dropped` with their session or run, or `left`',
    ),
});
export type ErasureRecord = z.infer<typeof erasureRecord>;

const erasureResult = erasureRecord.extend({
  afterPrivate: z
    .array(z.object({ session: z.string(), rows: count }))
    .optional()
    .describe("Rows that are left although their model had seen the directory's content. They stay withheld"),
});
export type ErasureResult = z.infer<typeof erasureResult>;

const erasurePreview = erasureResult.extend({
  directories: z
    .array(z.object({ dir: z.string().nullable(), rows: count }))
    .optional()
    .describe('Where the matching rows were written'),
  previewId: previewId
    .optional()
    .describe('Send it with the erasure, which then takes no more than this shows'),
});
export type ErasurePreview = z.infer<typeof erasurePreview>;

const listedErasure = erasureRecord.extend({
  id: z.string(),
  kind: z.string(),
  begunAt: instant,
  endedAt: instant.nullable(),
});
const named = z.strictObject({ name: workspaceName });

export const erasureSchemas = {
  previewErasure: { input: erasureTarget, reply: erasurePreview },
  erase: { input: erasureTarget.extend(confirming), reply: erasureResult },
  listErasures: { input: nothing, reply: z.array(listedErasure) },
  previewWorkspaceErasure: { input: named, reply: erasurePreview },
  eraseWorkspace: { input: named.extend(confirming), reply: erasureRecord },
};
