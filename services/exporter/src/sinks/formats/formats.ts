import type { SinkInfo } from '@weir/shared/contracts/api';
import { type DeliveredRow, rowsOf } from './delivered-row';
import { type Format, plainObjects } from './format';
import { decodeGzip, encodeGzip } from './gzip';
import { icebergTable } from './iceberg/iceberg-table';

async function encodeParquet(lines: Buffer[]): Promise<Buffer[]> {
  return (await import('./parquet/encode-parquet')).encodeParquet(lines);
}

async function decodeParquet(content: Buffer): Promise<DeliveredRow[]> {
  return (await import('./parquet/decode-parquet')).decodeParquet(content);
}

export const FORMATS: Record<SinkInfo['format'], Format> = {
  jsonl: {
    fileName: (name) => `${name}.jsonl`,
    encode: async (lines) => lines,
    decode: async (content) => rowsOf(content),
    destination: plainObjects,
  },
  'jsonl.gz': {
    fileName: (name) => `${name}.jsonl.gz`,
    encode: encodeGzip,
    decode: decodeGzip,
    destination: plainObjects,
  },
  parquet: {
    fileName: (name) => `${name}.parquet`,
    encode: encodeParquet,
    decode: decodeParquet,
    destination: plainObjects,
  },
  iceberg: {
    isTable: true,
    fileName: (name) => `data/${name}.parquet`,
    encode: encodeParquet,
    decode: decodeParquet,
    destination: icebergTable,
  },
};

/** Undefined unless the object is a delivery in this format. */
export async function rowsIn(
  format: SinkInfo['format'],
  content: Buffer | undefined,
  mayBeEmpty = false,
): Promise<DeliveredRow[] | undefined> {
  if (mayBeEmpty && content?.equals(Buffer.concat(await FORMATS[format].encode([])))) return [];
  const rows = content && (await FORMATS[format].decode(content).catch(() => undefined));
  const isWhole = ({ id, source, session, data }: DeliveredRow): boolean =>
    [id, source, session, data].every((cell) => typeof cell === 'string');
  return rows?.length && rows.every(isWhole) ? rows : undefined;
}
