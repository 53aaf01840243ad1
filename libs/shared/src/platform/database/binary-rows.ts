import pg from 'pg';

/** A signature, flags, and the length of an extension that PostgreSQL leaves empty. */
const HEADER_BYTES = 19;

/**
 * A query's rows, each field in PostgreSQL's binary form. The driver's own results are text, and writing large
 * values in hex costs more than finding them. The query takes no parameters, and gives no null.
 */
export function binaryRows(client: pg.ClientBase, select: string): Promise<Buffer[][]> {
  return new Promise((resolve, reject) => {
    const rows: Buffer[][] = [];
    let skip = HEADER_BYTES;
    // There is one message for each row, and the driver reuses its memory.
    const handleCopyData = ({ chunk }: { chunk: Buffer }): void => {
      const fields = fieldsOf(Buffer.from(chunk.subarray(skip)));
      if (fields.length > 0) rows.push(fields);
      skip = 0;
    };
    const copy = new pg.Query(`COPY (${select}) TO STDOUT (FORMAT binary)`);
    client
      .query(Object.assign(copy, { handleCopyData }))
      .on('error', reject)
      .on('end', () => resolve(rows));
  });
}

/** The trailer's count is -1. */
function fieldsOf(row: Buffer): Buffer[] {
  let end = 2;
  return Array.from({ length: row.readInt16BE() }, () => {
    const start = end + 4;
    end = start + row.readUInt32BE(end);
    return row.subarray(start, end);
  });
}
