import { parquetReadObjects } from 'hyparquet';
import type { DeliveredRow } from '../delivered-row';

export async function decodeParquet(content: Buffer): Promise<DeliveredRow[]> {
  const file = new Uint8Array(content).buffer;
  return (await parquetReadObjects({
    file,
    parsers: { timestampFromMicroseconds: (micros) => micros },
  })) as DeliveredRow[];
}
