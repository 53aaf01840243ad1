import { z } from 'zod';
import { instant, list, nothing, path, privacyClass, workspaceName } from './fields';
import { limits } from './quotas';
import { credentialName } from './vault';

const ruleTarget = z.strictObject({ kind: z.enum(['directory', 'source', 'session']), target: path });
export type RuleTarget = z.infer<typeof ruleTarget>;

const rule = ruleTarget.extend({ class: privacyClass });
export type Rule = z.infer<typeof rule>;

const effects = {
  loosened: z.boolean().describe('Rows withheld so far may now be allowed; only a backfill sends them'),
  liftedIgnore: z
    .literal(true)
    .optional()
    .describe('Lines ignored so far may now be recorded; only an import with `rescan` reads them again'),
};
const settings = z.object({ default: privacyClass, redact: z.boolean() });

const cause = z.object({
  by: z.string(),
  at: z.string().optional(),
  class: privacyClass.nullable(),
  note: z.string().optional(),
});

export const ROLES = ['ingest', 'read', 'admin', 'proxy'] as const;
export type Role = (typeof ROLES)[number];

const actor = z
  .string()
  .min(1)
  .max(128)
  .regex(/^[^\p{Cc}\p{Cs}]+$/u, 'A name cannot hold control characters');

/** It is the id that is granted: a name can pass to another credential. */
const grant = z.object({ id: z.string(), name: z.string() });
export type Grant = z.infer<typeof grant>;

const tokenInfo = z.object({
  id: z.string(),
  role: z.enum(ROLES),
  actor: z.string(),
  credentials: z.array(grant),
  createdAt: instant,
  expiresAt: instant.nullable(),
  lastUsedAt: instant.nullable(),
  revokedAt: instant.nullable(),
  isSignIn: z.literal(true).optional().describe('A sign-in to the console gave it'),
});
export type TokenInfo = z.infer<typeof tokenInfo>;

const exporter = z.enum(['shared', 'dedicated']).describe('Who delivers its rows in the background');

export const policySchemas = {
  listPolicy: { input: nothing, reply: z.array(rule) },
  setRule: { input: rule, reply: rule.extend(effects) },
  unsetRule: { input: ruleTarget, reply: rule.extend(effects) },
  showPolicySettings: { input: nothing, reply: settings },
  changePolicySettings: { input: settings.partial().strict(), reply: settings.extend(effects) },
  explainDirectory: {
    input: z.strictObject({ dir: path }),
    reply: z.object({ class: privacyClass.nullable(), because: z.array(cause) }),
  },
  createWorkspace: {
    input: z.strictObject({ name: workspaceName }),
    reply: z.object({ workspace: z.string(), token: z.string() }),
  },
  listWorkspaces: {
    input: nothing,
    reply: z.array(
      z.object({
        id: z.string(),
        name: z.string(),
        partitions: z.int(),
        exporter,
        quotas: limits,
        createdAt: instant,
      }),
    ),
  },
  assignExporter: {
    input: z.strictObject({ name: workspaceName, exporter }),
    reply: z.object({ workspace: z.string(), exporter }),
  },
  createToken: {
    input: z.strictObject({
      role: z.enum(ROLES),
      actor: actor.optional(),
      expiresAt: instant.optional(),
      credentials: list(credentialName, 64).optional().describe('Those that it may use through the proxy'),
    }),
    reply: tokenInfo.extend({ token: z.string() }),
  },
  listTokens: { input: nothing, reply: z.array(tokenInfo) },
  revokeToken: { input: z.strictObject({ id: path }), reply: tokenInfo },
};
