import { parquetMetadata } from 'hyparquet';
import type { Payload } from '../../destination';
import { COLUMNS } from '../columns';
import { encodeAvro } from './avro';
import { type Snapshot, TABLE_SCHEMA } from './metadata';

const EXISTING = 0;
const ADDED = 1;
const DATA = 0;
/** Bounds the work of one commit. */
const MAX_MANIFEST_FILES = 4096;

type Bounds = { key: number; value: Buffer }[] | null;

export interface DataFile {
  content: number;
  file_path: string;
  file_format: 'PARQUET';
  partition: object;
  record_count: number;
  file_size_in_bytes: number;
  lower_bounds: Bounds;
  upper_bounds: Bounds;
}

/** A manifest's record of one data file. */
export interface ManifestEntry {
  status: number;
  snapshot_id: number;
  sequence_number: number;
  file_sequence_number: number;
  data_file: DataFile;
}

/** A manifest list's record of one manifest. */
export interface ManifestListEntry {
  manifest_path: string;
  added_files_count: number;
  existing_files_count: number;
}

const field = (id: number, name: string, type: unknown): object => ({ name, type, 'field-id': id });
const optional = (id: number, name: string, type: unknown): object => ({
  ...field(id, name, ['null', type]),
  default: null,
});
const record = (name: string, fields: object[]): object => ({ type: 'record', name, fields });
const boundsMap = (key: number, value: number): object => ({
  type: 'array',
  logicalType: 'map',
  items: record(`k${key}_v${value}`, [field(key, 'key', 'int'), field(value, 'value', 'bytes')]),
});

const ENTRY = record('manifest_entry', [
  field(0, 'status', 'int'),
  optional(1, 'snapshot_id', 'long'),
  optional(3, 'sequence_number', 'long'),
  optional(4, 'file_sequence_number', 'long'),
  field(
    2,
    'data_file',
    record('r2', [
      field(134, 'content', 'int'),
      field(100, 'file_path', 'string'),
      field(101, 'file_format', 'string'),
      field(102, 'partition', record('r102', [])),
      field(103, 'record_count', 'long'),
      field(104, 'file_size_in_bytes', 'long'),
      optional(125, 'lower_bounds', boundsMap(126, 127)),
      optional(128, 'upper_bounds', boundsMap(129, 130)),
    ]),
  ),
]);

const LISTED = record('manifest_file', [
  field(500, 'manifest_path', 'string'),
  field(501, 'manifest_length', 'long'),
  field(502, 'partition_spec_id', 'int'),
  field(517, 'content', 'int'),
  field(515, 'sequence_number', 'long'),
  field(516, 'min_sequence_number', 'long'),
  field(503, 'added_snapshot_id', 'long'),
  field(504, 'added_files_count', 'int'),
  field(505, 'existing_files_count', 'int'),
  field(506, 'deleted_files_count', 'int'),
  field(512, 'added_rows_count', 'long'),
  field(513, 'existing_rows_count', 'long'),
  field(514, 'deleted_rows_count', 'long'),
]);

/** With the bounds of `time`, so that a query for a period opens only that period's files. */
export function describeFile(uri: string, { rows, byteCount, content }: Omit<Payload, 'exportId'>): DataFile {
  const { id } = COLUMNS.find(({ name }) => name === 'time')!;
  const times = timeLimits(content.at(-1)!).sort((one, other) => Number(one - other));
  const bound = (micros: bigint | undefined): Bounds => {
    if (micros === undefined) return null;
    const value = Buffer.alloc(8);
    value.writeBigInt64LE(micros);
    return [{ key: id, value }];
  };
  return {
    content: DATA,
    file_path: uri,
    file_format: 'PARQUET',
    partition: {},
    record_count: rows,
    file_size_in_bytes: byteCount,
    lower_bounds: bound(times[0]),
    upper_bounds: bound(times.at(-1)),
  };
}

function timeLimits(file: Buffer): bigint[] {
  const footerBytes = file.readUInt32LE(file.length - 8) + 8;
  const { row_groups } = parquetMetadata(new Uint8Array(file.subarray(-footerBytes)).buffer, {
    parsers: { timestampFromMicroseconds: (micros: bigint) => micros },
  });
  return row_groups
    .flatMap(({ columns }) => columns.filter(({ meta_data }) => meta_data?.path_in_schema[0] === 'time'))
    .flatMap(({ meta_data }) => [meta_data?.statistics?.min_value, meta_data?.statistics?.max_value])
    .filter((limit) => typeof limit === 'bigint');
}

export function filesIn(manifest: ManifestListEntry): number {
  return manifest.added_files_count + manifest.existing_files_count;
}

/**
 * The newest manifests, which the next one takes in. They merge as the digits of a binary counter carry, so
 * a list has few of them and a file's entry is rewritten at most 12 times.
 */
export function dueForMerging(newestFirst: ManifestListEntry[]): ManifestListEntry[] {
  const due: ManifestListEntry[] = [];
  let files = 1;
  for (const manifest of newestFirst) {
    const more = filesIn(manifest);
    if (more > files || files + more > MAX_MANIFEST_FILES) break;
    files += more;
    due.push(manifest);
  }
  return due;
}

/** The manifest in which `snapshot` adds files, and the list that has it before the `others`. */
export async function encodeManifests(
  snapshot: Snapshot,
  manifest: { uri: string; added: DataFile[]; merged: ManifestEntry[] },
  others: ManifestListEntry[],
): Promise<{ manifest: Buffer; list: Buffer }> {
  const { uri, added, merged } = manifest;
  const { 'snapshot-id': id, 'sequence-number': sequence } = snapshot;
  const entries: ManifestEntry[] = [
    ...added.map((data_file) => ({
      status: ADDED,
      snapshot_id: id,
      sequence_number: sequence,
      file_sequence_number: sequence,
      data_file,
    })),
    ...merged.map((entry) => ({ ...entry, status: EXISTING })),
  ];
  const encoded = await encodeAvro(ENTRY, entries, {
    schema: JSON.stringify(TABLE_SCHEMA),
    'schema-id': String(TABLE_SCHEMA['schema-id']),
    'partition-spec': '[]',
    'partition-spec-id': '0',
    'format-version': '2',
    content: 'data',
  });
  const listed = {
    manifest_path: uri,
    manifest_length: encoded.length,
    partition_spec_id: 0,
    content: DATA,
    sequence_number: sequence,
    min_sequence_number: entries.reduce((least, entry) => Math.min(least, entry.sequence_number), sequence),
    added_snapshot_id: id,
    added_files_count: added.length,
    existing_files_count: merged.length,
    deleted_files_count: 0,
    added_rows_count: added.reduce((rows, file) => rows + file.record_count, 0),
    existing_rows_count: merged.reduce((rows, entry) => rows + entry.data_file.record_count, 0),
    deleted_rows_count: 0,
  };
  const list = await encodeAvro(LISTED, [listed, ...others], {
    'snapshot-id': String(id),
    'parent-snapshot-id': String(snapshot['parent-snapshot-id'] ?? null),
    'sequence-number': String(sequence),
    'format-version': '2',
  });
  return { manifest: encoded, list };
}
