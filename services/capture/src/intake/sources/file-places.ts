import { existsSync } from 'node:fs';
import { Injectable } from '@nestjs/common';
import type { FileNote } from '@weir/shared/contracts/api';
import { byteaArray, Database, MINE, type Transaction } from '@weir/shared/platform/database';
import { DAMAGED } from '@weir/shared/store/judge';
import { oldestDamage, readable } from '@weir/shared/store/damage';
import { DataKey, lookupKey } from '@weir/shared/platform/sealing';
import type { FoundFile } from './found';
import type { Cursor } from './reading';

const FILE_CURSOR = 'file cursor';
const FILE_WAIT = 'file wait';
const DAMAGE_HAS_GONE = 'It waited for damage that has gone since. Run "weir import".';
const PAGE_STAMPS = 5000;

export interface FilePlace {
  path: string;
  /** What it is kept under, if not its path. */
  key?: string;
  /** Left out to keep the stored one. */
  cursor?: Cursor;
  stamp?: string;
  waitsFor?: string;
}

/** How far each transcript file has been imported. */
@Injectable()
export class FilePlaces {
  constructor(
    private readonly database: Database,
    private readonly dataKey: DataKey,
  ) {}

  /** Those of the files that have something unread, each with its cursor. */
  async unread<File extends FoundFile>(
    workspaceId: string,
    files: File[],
  ): Promise<(File & { cursor?: Cursor })[]> {
    if (files.length === 0) return [];
    const changed = await this.database.query<{ place: number; sealed_cursor: Buffer | null }>(
      workspaceId,
      `SELECT place, ${readable('sealed_cursor')} AS sealed_cursor
       FROM unnest($1::text[], $2::text[]) WITH ORDINALITY AS found (key, stamp, place)
       LEFT JOIN capture.files ON workspace_id = tenancy.tenant() AND path_key = key
       WHERE files.stamp IS DISTINCT FROM found.stamp ORDER BY place`,
      [files.map(({ path }) => lookupKey(path)), files.map(({ stamp }) => stamp)],
    );
    return changed.map(({ place, sealed_cursor }) => ({
      ...files[place - 1]!,
      cursor: this.open<Cursor>(workspaceId, FILE_CURSOR, sealed_cursor),
    }));
  }

  /** All of the files, each with its cursor. */
  withCursors<File extends FoundFile>(
    workspaceId: string,
    files: File[],
  ): Promise<(File & { cursor?: Cursor })[]> {
    // No file has an empty stamp.
    return this.unread(
      workspaceId,
      files.map((file) => ({ ...file, stamp: '' })),
    );
  }

  /** The stamps that are kept under `keys`, each with the index of its key. */
  async stamps(workspaceId: string, keys: string[]): Promise<{ at: number; stamp: string }[]> {
    if (keys.length === 0) return [];
    return this.database.query(
      workspaceId,
      `SELECT place::integer - 1 AS at, stamp FROM unnest($1::text[]) WITH ORDINALITY AS asked (key, place),
       LATERAL (SELECT stamp FROM capture.files WHERE workspace_id = tenancy.tenant() AND path_key = key LIMIT 1) AS kept
       WHERE stamp IS NOT NULL`,
      [keys.map(lookupKey)],
    );
  }

  /** Gives another workspace the stamps that begin with `start`, under the same keys. */
  async copyStamps(fromId: string, toId: string, start: string): Promise<void> {
    const pageAfter = (key: string): Promise<{ path_key: string; stamp: string }[]> =>
      this.database.query(
        fromId,
        `SELECT path_key, stamp FROM capture.files
         WHERE workspace_id = tenancy.tenant() AND path_key > $1 AND starts_with(stamp, $2)
         ORDER BY path_key LIMIT ${PAGE_STAMPS}`,
        [key, start],
      );
    for (let page = await pageAfter(''); page.length > 0; page = await pageAfter(page.at(-1)!.path_key)) {
      await this.database.query(
        toId,
        'INSERT INTO capture.files (path_key, stamp) SELECT * FROM unnest($1::text[], $2::text[]) ON CONFLICT DO NOTHING',
        [page.map(({ path_key }) => path_key), page.map(({ stamp }) => stamp)],
      );
    }
  }

  /** At most one place for each path. */
  async save(tx: Transaction, places: FilePlace[]): Promise<void> {
    const sealed = (purpose: string, value: unknown): Buffer =>
      value === undefined ? Buffer.alloc(0) : this.dataKey.sealJson(tx.workspaceId, purpose, value);
    await tx.query(
      `INSERT INTO capture.files (path_key, stamp, sealed_cursor, sealed_wait)
       SELECT key, stamp, nullif(cursor, ''), nullif(wait, '')
       FROM unnest($1::text[], $2::text[], $3::bytea[], $4::bytea[]) AS place (key, stamp, cursor, wait)
       ON CONFLICT (workspace_id, path_key) DO UPDATE SET stamp = excluded.stamp, sealed_wait = excluded.sealed_wait,
         sealed_cursor = coalesce(excluded.sealed_cursor, files.sealed_cursor)`,
      [
        places.map(({ path, key = path }) => lookupKey(key)),
        places.map(({ stamp }) => stamp ?? null),
        byteaArray(places.map(({ cursor }) => sealed(FILE_CURSOR, cursor))),
        byteaArray(
          places.map(({ path, waitsFor }) => sealed(FILE_WAIT, waitsFor && { file: path, reason: waitsFor })),
        ),
      ],
    );
  }

  async saveAlone(workspaceId: string, places: FilePlace[]): Promise<void> {
    if (places.length > 0) await this.database.transaction(workspaceId, (tx) => this.save(tx, places));
  }

  async waiting(workspaceId: string): Promise<FileNote[]> {
    const sql = `SELECT sealed_wait FROM capture.files WHERE ${MINE} AND sealed_wait IS NOT NULL`;
    const { waits, hasDamage } = await this.database.transaction(workspaceId, async (tx) => {
      const waits = await tx.query<{ sealed_wait: Buffer }>(sql);
      return { waits, hasDamage: waits.length > 0 && (await oldestDamage(tx)) !== null };
    });
    return waits
      .flatMap(({ sealed_wait }) => this.open<FileNote>(workspaceId, FILE_WAIT, sealed_wait) ?? [])
      .filter(({ file }) => existsSync(file))
      .map((note) =>
        note.reason === DAMAGED.problem && !hasDamage ? { ...note, reason: DAMAGE_HAS_GONE } : note,
      );
  }

  /** What does not open is as good as none: the file is read from its start, and its known rows are passed over. */
  private open<Value>(workspaceId: string, purpose: string, sealed: Buffer | null): Value | undefined {
    try {
      return sealed ? this.dataKey.unsealJson<Value>(workspaceId, purpose, sealed) : undefined;
    } catch {
      return undefined;
    }
  }
}
