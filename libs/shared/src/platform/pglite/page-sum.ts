import { crc32 } from 'node:zlib';

export const PAGE_BYTES = 8192;
const REVERSED_POLYNOMIAL = 0xedb88320;

/** The CRC finds damage, and says where a single wrong byte is. The total confirms that guess. */
export interface PageSum {
  crc: number;
  total: number;
}

export function sumOf(page: Buffer): PageSum {
  const view = new DataView(page.buffer, page.byteOffset, page.length);
  let total = 0;
  for (let at = 0; at < page.length; at += 4) total = (total + view.getInt32(at, true)) | 0;
  return { crc: crc32(page), total: total >>> 0 };
}

/** Whether the page has this sum, after correcting one byte in place if that is needed. */
export function correctPage(page: Buffer, { crc, total }: PageSum): boolean {
  // A CRC is linear, so the difference is the CRC of the change alone. Run backwards, it shrinks to the changed bits.
  let change = (crc32(page) ^ crc) >>> 0;
  if (change === 0) return true;
  for (let at = page.length - 1; at >= 0; at--) {
    for (let bit = 0; bit < 8; bit++)
      change = (change >>> 31 ? ((change ^ REVERSED_POLYNOMIAL) << 1) | 1 : change << 1) >>> 0;
    if (change > 0xff) continue;
    page[at]! ^= change;
    if (sumOf(page).total === total) return true;
    page[at]! ^= change;
  }
  return false;
}
