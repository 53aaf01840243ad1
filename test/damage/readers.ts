import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import avro from 'avsc';
import { parquetReadObjects } from 'hyparquet';
import type { Row } from '../checker';
import { filesUnder } from '../support/directory';

// Read a target as its owner would, with none of Weir's code.

export const FORMATS = ['jsonl', 'parquet', 'iceberg'] as const;
export type Format = (typeof FORMATS)[number];

/** The rows of each object, by its path. Throws at one that cannot be read. */
export async function readTarget(format: Format, target: string): Promise<Map<string, Row[]>> {
  const all = filesUnder(join(target, 'rows'));
  const files = format === 'iceberg' ? await tableFiles(all) : all;
  const objects = new Map<string, Row[]>();
  for (const file of files)
    objects.set(file, format === 'jsonl' ? jsonRows(readFileSync(file, 'utf8')) : await parquetRows(file));
  return objects;
}

export function jsonRows(text: string): Row[] {
  return text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line) as Row);
}

export async function parquetRows(path: string): Promise<Row[]> {
  const rows = (await parquetReadObjects({ file: new Uint8Array(readFileSync(path)).buffer })) as Row[];
  return rows.map((row) => ({
    ...row,
    data: typeof row.data === 'string' ? (JSON.parse(row.data) as unknown) : row.data,
  }));
}

interface TableMetadata {
  'current-snapshot-id': number;
  snapshots: { 'snapshot-id': number; 'manifest-list': string }[];
}

/** The data files of the current snapshot of each table. */
async function tableFiles(all: string[]): Promise<string[]> {
  const files: string[] = [];
  for (const folder of new Set(all.flatMap((path) => /^.*\/metadata(?=\/)/.exec(path) ?? []))) {
    const version = readFileSync(join(folder, 'version-hint.text'), 'utf8');
    const table = JSON.parse(
      readFileSync(join(folder, `v${version}.metadata.json`), 'utf8'),
    ) as TableMetadata;
    const current = table.snapshots.find((one) => one['snapshot-id'] === table['current-snapshot-id']);
    if (!current) continue;
    for (const { manifest_path } of await records<{ manifest_path: string }>(current['manifest-list']))
      for (const { data_file } of await records<{ data_file: { file_path: string } }>(manifest_path))
        files.push(data_file.file_path);
  }
  return files;
}

function records<Record>(path: string): Promise<Record[]> {
  return new avro.streams.BlockDecoder().end(readFileSync(path)).toArray() as Promise<Record[]>;
}
