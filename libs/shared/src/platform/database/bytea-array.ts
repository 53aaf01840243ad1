const BYTEA_OID = 17;

/**
 * A `bytea[]` parameter in PostgreSQL's binary form. The driver would spell an array out in
 * hexadecimal, which doubles its size and has to be parsed back.
 */
export function byteaArray(values: readonly Uint8Array[]): Buffer {
  const header = [1 /* dimensions */, 0 /* no nulls */, BYTEA_OID, values.length, 1 /* lower bound */];
  const array = Buffer.allocUnsafe(
    values.reduce((size, value) => size + 4 + value.length, 4 * header.length),
  );
  let offset = header.reduce((at, field) => array.writeInt32BE(field, at), 0);
  for (const value of values) {
    offset = array.writeInt32BE(value.length, offset);
    array.set(value, offset);
    offset += value.length;
  }
  return array;
}
