import { hash } from 'node:crypto';

// Neither JSON nor Avro notices a changed byte, so each metadata file holds its own hash as a property.

const LABEL = 'weir-sha256:';
const CHECKSUM = new RegExp(`${LABEL}[0-9a-f]{64}`);

/** To be put among a file's properties, and then filled in. */
export const BLANK_CHECKSUM = { 'weir.checksum': LABEL + '0'.repeat(64) };

export function withChecksum(file: Buffer): Buffer {
  const at = file.toString('latin1').search(CHECKSUM);
  if (at < 0) return file;
  const filled = Buffer.from(file);
  filled.write(BLANK_CHECKSUM['weir.checksum'], at);
  filled.write(hash('sha256', filled), at + LABEL.length);
  return filled;
}

/** Files from earlier versions have no checksum, and pass. */
export function isIntact(file: Buffer): boolean {
  return withChecksum(file).equals(file);
}
