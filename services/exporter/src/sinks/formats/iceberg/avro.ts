import { buffer } from 'node:stream/consumers';
import { Readable } from 'node:stream';
import avro, { type Schema } from 'avsc';
import { BLANK_CHECKSUM, isIntact, withChecksum } from './checksum';

/** An Avro container file. `schema` goes into its header as it is, field ids included. */
export async function encodeAvro(
  schema: object,
  records: object[],
  header: Record<string, string>,
): Promise<Buffer> {
  const metadata = Object.fromEntries(
    Object.entries({ ...header, ...BLANK_CHECKSUM }).map(([key, text]) => [key, Buffer.from(text)]),
  );
  const options = { codec: 'deflate', metadata };
  const encoder = new avro.streams.BlockEncoder(schema as Schema, options);
  return withChecksum(await buffer(Readable.from(records).pipe(encoder)));
}

export async function decodeAvro<Record>(file: Buffer): Promise<Record[]> {
  if (!isIntact(file)) throw new Error('The file does not match its checksum.');
  return (await new avro.streams.BlockDecoder().end(file).toArray()) as Record[];
}
