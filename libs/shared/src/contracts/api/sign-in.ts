import { z } from 'zod';
import { instant, nothing } from './fields';

export const signInSchemas = {
  whoAmI: {
    input: nothing,
    reply: z.object({
      workspace: z.string(),
      role: z.enum(['read', 'admin', 'operator']),
      actor: z.string(),
      embedded: z.boolean(),
      deliversInBackground: z.boolean().describe('If not, rows leave only when an export is asked for'),
    }),
  },
  createSignIn: {
    input: nothing,
    reply: z.object({ code: z.string().describe('Open /#code=<code> with it'), expiresAt: instant }),
  },
  redeemSignIn: { input: nothing, reply: z.object({ token: z.string(), expiresAt: instant }) },
  endSignIn: {
    input: nothing,
    reply: z.object({
      ended: z.boolean().describe('False for a token that no sign-in gave, which stays good'),
    }),
  },
};
