import { setImmediate as nextTurn } from 'node:timers/promises';
import type { SchemaElement } from 'hyparquet';
import { ByteWriter, type ColumnSource, ParquetWriter } from 'hyparquet-writer';
import { type ParquetColumn, COLUMNS } from '../columns';
import { type Cells, rowGroups } from '../row-groups';

const STATISTIC_BYTES = 64;
const STRING = { type: 'BYTE_ARRAY', converted_type: 'UTF8', logical_type: { type: 'STRING' } } as const;
const TIMESTAMP = {
  type: 'INT64',
  converted_type: 'TIMESTAMP_MICROS',
  logical_type: { type: 'TIMESTAMP', isAdjustedToUTC: true, unit: 'MICROS' },
} as const;
const TYPES = { string: STRING, timestamptz: TIMESTAMP, long: { type: 'INT64' } } as const;
const LIST = { converted_type: 'LIST', logical_type: { type: 'LIST' }, num_children: 1 } as const;

const SCHEMA: SchemaElement[] = [
  { name: 'row', num_children: COLUMNS.length },
  ...COLUMNS.flatMap(elementsOf),
];

/** One Parquet file, in one buffer. */
export async function encodeParquet(lines: Buffer[]): Promise<Buffer[]> {
  const writer = new ByteWriter();
  const file = new ParquetWriter({
    writer,
    schema: SCHEMA,
    codec: 'SNAPPY',
    statisticsTruncateLength: STATISTIC_BYTES,
  });
  for (const rows of rowGroups(lines)) {
    await file.write({
      columnData: COLUMNS.map((column) => sourceOf(column, rows)),
      rowGroupSize: rows.length,
    });
    await nextTurn();
  }
  await file.finish();
  return [Buffer.from(writer.buffer, 0, writer.offset)];
}

function sourceOf({ name }: ParquetColumn, rows: Cells[]): ColumnSource {
  const data = rows.map((row) => row[name] ?? null);
  // Trying a dictionary would hash every byte, and the least and greatest of these tell a reader nothing.
  return name === 'data' || name === 'id'
    ? { name, data, encoding: 'PLAIN', statistics: false }
    : { name, data };
}

function elementsOf(column: ParquetColumn): SchemaElement[] {
  const { id, name, required } = column;
  const field = { name, field_id: id, repetition_type: required ? 'REQUIRED' : 'OPTIONAL' } as const;
  if (column.type !== 'list') return [{ ...field, ...TYPES[column.type] }];
  return [
    { ...field, ...LIST },
    { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
    { name: 'element', field_id: column.elementId, repetition_type: 'REQUIRED', ...STRING },
  ];
}
