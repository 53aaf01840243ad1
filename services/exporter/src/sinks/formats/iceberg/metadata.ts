import { isUtf8 } from 'node:buffer';
import { randomUUID } from 'node:crypto';
import type { Delivered } from '../../destination';
import { COLUMNS, LAST_COLUMN_ID } from '../columns';
import { BLANK_CHECKSUM, isIntact, withChecksum } from './checksum';

/** Of snapshots, and of metadata files. It is also how long a reader has to plan a scan. */
export const KEPT = 100;

export const TABLE_SCHEMA = {
  type: 'struct',
  'schema-id': 1,
  fields: COLUMNS.map((column) => ({
    id: column.id,
    name: column.name,
    required: column.required,
    type:
      column.type === 'list'
        ? { type: 'list', 'element-id': column.elementId, element: 'string', 'element-required': true }
        : column.type,
  })),
};

/** Before rows had `file` and `line`. A table's older snapshots refer to it. */
const FIRST_SCHEMA = {
  ...TABLE_SCHEMA,
  'schema-id': 0,
  fields: TABLE_SCHEMA.fields.filter(({ id }) => id <= 10),
};

export interface Snapshot {
  'snapshot-id': number;
  'parent-snapshot-id'?: number;
  'sequence-number': number;
  'timestamp-ms': number;
  'manifest-list': string;
  'schema-id': number;
  summary: Record<string, string>;
}

/** What a metadata file says that is not the same in all. */
export interface TableState {
  /** The N of `vN.metadata.json`. 0 before the first commit. */
  version: number;
  uuid: string;
  updatedAtMs: number;
  /** Oldest first. */
  snapshots: Snapshot[];
  /** By lane: the only generation of data files that may be committed. 0 if left out. */
  generations: Record<string, number>;
}

export function emptyTable(): TableState {
  return { version: 0, uuid: randomUUID(), updatedAtMs: 0, snapshots: [], generations: {} };
}

export function nextVersion(state: TableState, nowMs: number): TableState {
  // Readers refuse a history that goes backwards, and exporters' clocks differ.
  return { ...state, version: state.version + 1, updatedAtMs: Math.max(nowMs, state.updatedAtMs + 1) };
}

/** With a snapshot that appends the files. Only a repair appends more than one. */
export function withFiles(
  state: TableState,
  files: Delivered[],
  id: number,
  listUri: string,
  sequence: number,
): TableState {
  const parent = state.snapshots.at(-1);
  const counts = Object.entries({
    'data-files': files.length,
    records: files.reduce((sum, { rows }) => sum + rows, 0),
    'files-size': files.reduce((sum, { byteCount }) => sum + byteCount, 0),
  });
  const snapshot: Snapshot = {
    'snapshot-id': id,
    'parent-snapshot-id': parent?.['snapshot-id'],
    'sequence-number': sequence,
    'timestamp-ms': state.updatedAtMs,
    'manifest-list': listUri,
    'schema-id': TABLE_SCHEMA['schema-id'],
    summary: {
      operation: 'append',
      'weir.export-id': files.at(-1)!.exportId,
      'weir.location': files.at(-1)!.location,
      'total-delete-files': '0',
      'total-position-deletes': '0',
      'total-equality-deletes': '0',
    },
  };
  for (const [name, added] of counts) {
    snapshot.summary[`added-${name}`] = String(added);
    snapshot.summary[`total-${name}`] = String(Number(parent?.summary[`total-${name}`] ?? 0) + added);
  }
  return { ...state, snapshots: [...state.snapshots, snapshot].slice(-KEPT) };
}

export function lastSequence({ snapshots }: TableState): number {
  return snapshots.at(-1)?.['sequence-number'] ?? 0;
}

/** The data files that the kept snapshots added, each with its export id. */
export function recentFiles({ snapshots }: TableState): Map<string, string> {
  return new Map(snapshots.map(({ summary }) => [summary['weir.location']!, summary['weir.export-id']!]));
}

export function formatMetadata(state: TableState, tableUri: string): Buffer {
  const { version, uuid, updatedAtMs, snapshots, generations } = state;
  const current = snapshots.at(-1)?.['snapshot-id'];
  const metadata = {
    'format-version': 2,
    'table-uuid': uuid,
    location: tableUri,
    'last-sequence-number': lastSequence(state),
    'last-updated-ms': updatedAtMs,
    'last-column-id': LAST_COLUMN_ID,
    schemas: [FIRST_SCHEMA, TABLE_SCHEMA],
    'current-schema-id': TABLE_SCHEMA['schema-id'],
    'partition-specs': [{ 'spec-id': 0, fields: [] }],
    'default-spec-id': 0,
    // Partition field ids start at 1000.
    'last-partition-id': 999,
    'sort-orders': [{ 'order-id': 0, fields: [] }],
    'default-sort-order-id': 0,
    properties: {
      'weir.version': String(version),
      'weir.generations': JSON.stringify(generations),
      ...BLANK_CHECKSUM,
    },
    'current-snapshot-id': current,
    refs: current === undefined ? {} : { main: { type: 'branch', 'snapshot-id': current } },
    snapshots,
    'snapshot-log': snapshots.map((snapshot) => ({
      'snapshot-id': snapshot['snapshot-id'],
      'timestamp-ms': snapshot['timestamp-ms'],
    })),
  };
  return withChecksum(Buffer.from(JSON.stringify(metadata)));
}

interface MetadataFile {
  'table-uuid': string;
  'last-updated-ms': number;
  'metadata-log'?: unknown;
  snapshots: Snapshot[];
  properties?: { 'weir.version': string; 'weir.generations': string };
}

/** `foreign` unless Weir wrote it as this version. Building on another writer's commit would undo its work. */
export function parseMetadata(file: Buffer, version: number): TableState | 'foreign' | 'damaged' {
  try {
    const { properties, snapshots, ...metadata } = JSON.parse(file.toString()) as MetadataFile;
    // Other writers keep a log, and the properties as they found them.
    if (!metadata['metadata-log'] && !(isIntact(file) && isUtf8(file))) return 'damaged';
    if (properties?.['weir.version'] !== String(version)) return 'foreign';
    if (!snapshots.every(({ summary }) => summary['weir.location'])) return 'damaged';
    const generations = JSON.parse(properties['weir.generations']) as TableState['generations'];
    return {
      version,
      uuid: metadata['table-uuid'],
      updatedAtMs: metadata['last-updated-ms'],
      snapshots,
      generations,
    };
  } catch {
    return 'damaged';
  }
}
