import { createCipheriv, createDecipheriv } from 'node:crypto';
import { IV_BYTES, TAG_BYTES } from './seal';

const BLOCK_BYTES = 16;
/** The chance that wider damage passes for so few wrong bytes is below 2^-85 for each block, and 2^-66 in all. */
const MOST_WRONG_BYTES = 4;
/** The search takes about a second for each megabyte. */
const MOST_BYTES = 8 * 1024 * 1024;
/** GCM's field, in its order of bits (NIST SP 800-38D, 6.3). */
const ONE = 1n << 127n;
const REDUCTION = 0xe1n << 120n;

/**
 * Recovers a sealed value if only its IV or a few bytes of one block have changed. GCM's tag is a polynomial in the
 * ciphertext's blocks, so the difference between the stored and present tags says which block changed, and how.
 */
export function correctSeal(key: Uint8Array, sealed: Buffer, context: string): Buffer | undefined {
  if (sealed.length < IV_BYTES + TAG_BYTES || sealed.length > MOST_BYTES) return undefined;
  const iv = sealed.subarray(0, IV_BYTES);
  const text = sealed.subarray(IV_BYTES, -TAG_BYTES);
  const cipher = createCipheriv('aes-256-gcm', key, iv).setAAD(Buffer.from(context));
  cipher.update(createDecipheriv('aes-256-gcm', key, iv).update(text));
  cipher.final();
  const difference = numberOf(cipher.getAuthTag()) ^ numberOf(sealed.subarray(-TAG_BYTES));
  if (isSlight(difference)) return flipped(sealed, sealed.length - TAG_BYTES, difference);

  // The tag is masked with the encrypted IV, which is followed by the number 1.
  const encrypt = (block: bigint): bigint =>
    numberOf(createCipheriv('aes-256-ecb', key, null).update(bytesOf(block)));
  const mask = bytesOf(encrypt((numberOf(iv) << 32n) | 1n) ^ difference);
  const start = createDecipheriv('aes-256-ecb', key, null).setAutoPadding(false).update(mask);
  const ivChange = numberOf(start) ^ ((numberOf(iv) << 32n) | 1n);
  if (start.readUInt32BE(IV_BYTES) === 1 && isSlight(ivChange)) return flipped(sealed, 0, ivChange);

  // The last block is multiplied by the hash key twice, and each earlier one once more.
  const divisor = inverse(encrypt(0n));
  let change = multiply(difference, divisor);
  for (let block = Math.ceil(text.length / BLOCK_BYTES) - 1; block >= 0; block--) {
    change = multiply(change, divisor);
    if (isSlight(change)) return flipped(sealed, IV_BYTES + block * BLOCK_BYTES, change);
  }
  return undefined;
}

function isSlight(change: bigint): boolean {
  return bytesOf(change).filter(Boolean).length <= MOST_WRONG_BYTES;
}

function flipped(sealed: Buffer, start: number, change: bigint): Buffer {
  const corrected = Buffer.from(sealed);
  bytesOf(change).forEach((bits, at) => (corrected[start + at]! ^= bits));
  return corrected;
}

function multiply(one: bigint, other: bigint): bigint {
  let product = 0n;
  for (let bit = ONE; bit > 0n; bit >>= 1n) {
    if (one & bit) product ^= other;
    other = other & 1n ? (other >> 1n) ^ REDUCTION : other >> 1n;
  }
  return product;
}

/** The power 2^128 - 2. */
function inverse(value: bigint): bigint {
  let power = ONE;
  for (let bit = 1; bit < 128; bit++) power = multiply(power, (value = multiply(value, value)));
  return power;
}

function numberOf(bytes: Buffer): bigint {
  return BigInt(`0x${bytes.toString('hex')}`);
}

function bytesOf(block: bigint): Buffer {
  return Buffer.from(block.toString(16).padStart(2 * BLOCK_BYTES, '0'), 'hex');
}
