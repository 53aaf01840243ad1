import { z } from 'zod';
import { receipt } from './exporter';
import { count, instant, nothing, path, workspaceName } from './fields';

const erasureTarget = z.strictObject({
  kind: z.enum(['session', 'directory', 'run', 'actor']),
  target: path,
});
export type ErasureTarget = z.infer<typeof erasureTarget>;

const erasureRecord = z.object({
  erased: z.record(z.string(), count).describe('How many things of each class'),
  copies: z.array(receipt).describe('Objects in your storage that hold erased rows'),
  unconfirmed: z
    .array(receipt.omit({ deliveredAt: true }))
    .optional()
    .describe('Deliveries of erased rows that were begun and have no receipt. They may have arrived'),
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
  erase: { input: erasureTarget, reply: erasureResult },
  listErasures: { input: nothing, reply: z.array(listedErasure) },
  previewWorkspaceErasure: { input: named, reply: erasureRecord },
  eraseWorkspace: { input: named, reply: erasureRecord },
};
