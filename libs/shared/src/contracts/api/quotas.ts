import { z } from 'zod';
import { count, nothing, workspaceName } from './fields';

const limit = z.union([z.int().positive(), z.literal('unlimited')]);
const setting = z.union([limit, z.literal('default')]).optional();

export const limits = z.object({
  rate: limit.describe('Bytes a second that the workspace may send, before compression'),
  size: limit.describe('Bytes of rows that it may hold, before compression'),
});
export type Limits = z.infer<typeof limits>;

export const quotaSchemas = {
  setQuotas: { input: z.strictObject({ name: workspaceName, rate: setting, size: setting }), reply: limits },
  showQuotas: { input: nothing, reply: limits.extend({ storedBytes: count }) },
};
