import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';

const SUMS_FILE = 'weir-page-sums';
const CRC_BYTES = 4;

export interface FileSums {
  bytes: number;
  /** For each page its CRC, or 0 if that is not known, and then its total. */
  sums: Uint32Array;
}

/** A file that should have this size, or a page that should have this CRC. */
export type FileDamage = { path: string; bytes: number } | { path: string; page: number; crc: number };

export interface KeptSums {
  /** By path within the data directory. */
  files: Map<string, FileSums>;
  /** The CRC of the control file. Any PostgreSQL that opens the database changes that before it writes anything else. */
  control: number;
  /** The files of the table whose values are sealed. */
  sealed: { rows?: string; values?: string };
  /** Applies even if the control file has changed, because finding damage ends in a halt and not a clean close. */
  damaged: FileDamage[];
}

type Listing = Omit<KeptSums, 'files'> & { files: [path: string, bytes: number, sums: number][] };

/** Undefined if there are none, or they are themselves damaged. */
export function readSums(dataDir: string): KeptSums | undefined {
  try {
    const file = readFileSync(join(dataDir, SUMS_FILE));
    if (file.readUInt32LE() !== crc32(file.subarray(CRC_BYTES))) return undefined;
    const end = file.indexOf('\n', CRC_BYTES);
    const listing = JSON.parse(file.toString('utf8', CRC_BYTES, end)) as Listing;
    const all = new Uint32Array(new Uint8Array(file.subarray(end + 1)).buffer);
    const files = new Map<string, FileSums>();
    let at = 0;
    for (const [path, bytes, length] of listing.files)
      files.set(path, { bytes, sums: all.subarray(at, (at += length)) });
    return { ...listing, files };
  } catch {
    return undefined;
  }
}

/** Neither atomic nor synced: a torn or old file is simply ignored. */
export function writeSums(dataDir: string, kept: KeptSums): void {
  const listing: Listing = {
    ...kept,
    files: Array.from(kept.files, ([path, { bytes, sums }]) => [path, bytes, sums.length]),
  };
  const file = Buffer.concat([
    Buffer.alloc(CRC_BYTES),
    Buffer.from(`${JSON.stringify(listing)}\n`),
    ...Array.from(
      kept.files.values(),
      ({ sums }) => new Uint8Array(sums.buffer, sums.byteOffset, sums.byteLength),
    ),
  ]);
  file.writeUInt32LE(crc32(file.subarray(CRC_BYTES)));
  writeFileSync(join(dataDir, SUMS_FILE), file, { mode: 0o600 });
}
