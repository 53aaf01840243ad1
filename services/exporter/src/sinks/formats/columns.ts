/** A row's members. The ids are Iceberg's field ids: they are in delivered files, and may never change. */
export const COLUMNS = [
  { id: 1, name: 'id', type: 'string', required: true },
  { id: 2, name: 'source', type: 'string', required: true },
  { id: 3, name: 'actor', type: 'string', required: true },
  { id: 4, name: 'machine', type: 'string', required: false },
  { id: 5, name: 'session', type: 'string', required: true },
  { id: 6, name: 'cwd', type: 'string', required: false },
  { id: 7, name: 'time', type: 'timestamptz', required: false },
  { id: 8, name: 'type', type: 'string', required: false },
  { id: 9, name: 'paths', type: 'list', required: true, elementId: 11 },
  { id: 10, name: 'data', type: 'string', required: true },
  { id: 12, name: 'file', type: 'string', required: false },
  { id: 13, name: 'line', type: 'long', required: false },
] as const;

export type ParquetColumn = (typeof COLUMNS)[number];

export const LAST_COLUMN_ID = Math.max(
  ...COLUMNS.map((column) => (column.type === 'list' ? column.elementId : column.id)),
);
