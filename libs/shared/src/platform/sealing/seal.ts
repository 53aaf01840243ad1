import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { Problem } from '../../contracts/problems';

export const KEY_BYTES = 32;
export const IV_BYTES = 12;
export const TAG_BYTES = 16;

let unusedIvs: Buffer = Buffer.alloc(0);

/** Drawn in bulk, because each call for random bytes costs as much as sealing a small value. */
function nextIv(): Buffer {
  if (unusedIvs.length === 0) unusedIvs = randomBytes(256 * IV_BYTES);
  const iv = unusedIvs.subarray(0, IV_BYTES);
  unusedIvs = unusedIvs.subarray(IV_BYTES);
  return iv;
}

/** AES-256-GCM, laid out as IV, ciphertext, tag. It opens only with the same `context`. */
export function seal(key: Uint8Array, plain: Uint8Array, context: string): Buffer {
  const iv = nextIv();
  const cipher = createCipheriv('aes-256-gcm', key, iv).setAAD(Buffer.from(context));
  return Buffer.concat([iv, cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
}

/** Throws when the key, the context or any byte is wrong. */
export function unseal(key: Uint8Array, sealed: Uint8Array, context: string): Buffer {
  if (sealed.length < IV_BYTES + TAG_BYTES) throw damagedData();
  const decipher = createDecipheriv('aes-256-gcm', key, sealed.subarray(0, IV_BYTES), {
    authTagLength: TAG_BYTES,
  });
  decipher.setAAD(Buffer.from(context)).setAuthTag(sealed.subarray(-TAG_BYTES));
  const plain = decipher.update(sealed.subarray(IV_BYTES, -TAG_BYTES));
  try {
    decipher.final();
  } catch {
    throw damagedData();
  }
  return plain;
}

export function damagedData(): Problem {
  const remedy = 'weir doctor --repair';
  return new Problem(500, 'damaged-data', `Some stored data is damaged. Run "${remedy}".`, { remedy });
}
