import { z } from 'zod';
import { count, instant, nothing, sinkName } from './fields';

const CREDENTIAL_KINDS = ['s3', 'bearer', 'header', 'hmac'] as const;
export type CredentialKind = (typeof CREDENTIAL_KINDS)[number];

export const credentialName = sinkName;
const origin = z.string().max(512).describe('The only scheme, host and port that it may be used with');
const secret = z.string().min(1).max(8192).describe('For s3, KEY_ID:SECRET or KEY_ID:SECRET:SESSION_TOKEN');

const credentialInfo = z.object({
  id: z.string(),
  name: z.string(),
  kind: z.enum(CREDENTIAL_KINDS),
  origin,
  header: z.string().nullable(),
  keyVersion: z.string().nullable().describe('The master key that its envelope is under'),
  createdAt: instant,
  rotatedAt: instant.nullable(),
  lastUsedAt: instant.nullable(),
  revokedAt: instant.nullable(),
});
export type CredentialInfo = z.infer<typeof credentialInfo>;

export const vaultSchemas = {
  addCredential: {
    input: z.strictObject({
      name: credentialName,
      kind: z.enum(CREDENTIAL_KINDS),
      origin,
      secret,
      header: z.string().max(128).optional().describe('For the header kind; x-api-key by default'),
    }),
    reply: credentialInfo,
  },
  listCredentials: { input: nothing, reply: z.array(credentialInfo) },
  rotateCredential: {
    input: z.strictObject({ name: credentialName, secret, origin: origin.optional() }),
    reply: credentialInfo,
  },
  revokeCredential: { input: z.strictObject({ name: credentialName }), reply: credentialInfo },
  rewrapVault: {
    input: nothing,
    reply: z.object({
      keyVersion: z.string(),
      isNewKey: z
        .boolean()
        .describe('Whether Weir made it just now, which it does only for a key file of its own'),
      rewrapped: count,
      failed: z.array(z.object({ workspace: z.string(), credential: z.string(), reason: z.string() })),
      spareKeys: z.array(z.string()).describe('Other master keys that the vault still holds'),
    }),
  },
  proxy: {
    input: z.object({ credential: credentialName, path: z.string().default('') }),
    reply: z.unknown().describe("The origin's own reply"),
  },
};
