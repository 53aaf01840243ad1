import { randomBytes } from 'node:crypto';
import type { CredentialKind } from '@weir/shared/contracts/api';
import { Problem } from '@weir/shared/contracts/problems';
import { KEY_BYTES, seal, unseal } from '@weir/shared/platform/sealing';
import type { MasterKeys } from './master-keys';

/** All that decides where a secret goes. An envelope opens only with the values that it was sealed with. */
export interface Binding {
  workspaceId: string;
  id: string;
  name: string;
  kind: CredentialKind;
  origin: string;
  header: string | null;
}

export interface Envelope {
  keyVersion: string;
  /** The secret's own key, under the master key. */
  wrappedKey: Buffer;
  sealedSecret: Buffer;
}

export function sealEnvelope(keys: MasterKeys, binding: Binding, secret: string): Envelope {
  const ownKey = randomBytes(KEY_BYTES);
  const sealedSecret = seal(ownKey, Buffer.from(secret), contextOf(binding));
  return { ...wrap(keys, binding, ownKey), sealedSecret };
}

export function openEnvelope(keys: MasterKeys, stored: Binding & Envelope): string {
  return unsealFor(stored, unwrap(keys, stored), stored.sealedSecret).toString();
}

/** The same sealed secret under the current master key. The secret itself is not opened. */
export function rewrapEnvelope(keys: MasterKeys, stored: Binding & Envelope): Envelope {
  return { ...wrap(keys, stored, unwrap(keys, stored)), sealedSecret: stored.sealedSecret };
}

function wrap(keys: MasterKeys, binding: Binding, ownKey: Buffer): Omit<Envelope, 'sealedSecret'> {
  const { version, key } = keys.current;
  return { keyVersion: version, wrappedKey: seal(key, ownKey, contextOf(binding)) };
}

function unwrap(keys: MasterKeys, stored: Binding & Envelope): Buffer {
  const master = keys.find(stored.keyVersion);
  if (master) return unsealFor(stored, master, stored.wrappedKey);
  throw new Problem(
    500,
    'wrong-vault-key',
    `The credential ${stored.name} was sealed under vault key ${stored.keyVersion}, which this vault does not have. ` +
      `Restore that key, or give the secret again with "weir credential rotate ${stored.name} --origin URL".`,
  );
}

function unsealFor(binding: Binding, key: Buffer, sealed: Buffer): Buffer {
  try {
    return unseal(key, sealed, contextOf(binding));
  } catch {
    throw new Problem(
      500,
      'damaged-envelope',
      `The credential ${binding.name} does not open: its row in the database was changed, or copied from another. ` +
        'Revoke it, and add it again.',
    );
  }
}

function contextOf({ workspaceId, id, name, kind, origin, header }: Binding): string {
  return JSON.stringify(['credential', workspaceId, id, name, kind, origin, header]);
}
