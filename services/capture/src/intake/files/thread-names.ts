import { Injectable } from '@nestjs/common';
import { Database } from '@weir/shared/platform/database';
import { codeOf, messageOf } from '@weir/shared/contracts/problems';
import { isPlaced } from '@weir/shared/store/judge';
import { partKeyFor, readSessionParts, OPERATOR_SENDER } from '@weir/shared/store/sessions';
import { DataKey, lookupKey } from '@weir/shared/platform/sealing';
import { DraftBuilder } from '../../rows/drafts/draft-builder';
import { nameIndexAt, readNameIndex, type ReadNames } from '../json-lines/name-index';
import type { FilePart, FileTask, ReadSettings } from '../sources/reading';

const WAITS_FOR_THREAD = 'It names a thread that Weir has not read.';

export function isNameIndex({ path }: { path: string }): boolean {
  return nameIndexAt(path) !== undefined;
}

/** Makes rows of the names in a client's index. Only its thread can tell a name's class, so it waits for that. */
@Injectable()
export class ThreadNames {
  constructor(
    private readonly database: Database,
    private readonly dataKey: DataKey,
  ) {}

  /** Call it once the import's transcripts are stored. */
  async read(workspaceId: string, task: FileTask, settings: ReadSettings): Promise<FilePart> {
    const { path } = task;
    let index: ReadNames;
    try {
      index = await readNameIndex(task, settings);
    } catch (error) {
      if (codeOf(error) === undefined) throw error;
      const isGone = codeOf(error) === 'ENOENT' && !task.isNamed;
      const reason = `The file cannot be read: ${messageOf(error)}.`;
      return { path, drafts: [], bytesRead: 0, rejected: isGone ? [] : [{ file: path, line: null, reason }] };
    }

    const keys = [...new Set(index.names.map(({ row }) => lookupKey(row.session)))];
    const facts = await this.database.transaction(workspaceId, (tx) =>
      readSessionParts(tx, this.dataKey, keys),
    );
    const builder = new DraftBuilder(settings.actor);
    const waiting: number[] = [];
    for (const { row, ordinal } of index.names) {
      const key = lookupKey(row.session);
      const known = facts.get(partKeyFor(key, OPERATOR_SENDER, facts.get(key)));
      if (known?.erased || isPlaced(known)) builder.add(row);
      else waiting.push(ordinal);
    }
    // A client may also name threads that it never saves. Those are looked for again, but not reported for ever.
    const isAwaited = waiting.length > 0 && !index.isIdle;
    const pending =
      index.pending ?? (isAwaited ? { lines: waiting.length, reason: WAITS_FOR_THREAD } : undefined);
    return {
      path,
      drafts: await builder.take(),
      rejected: index.rejected,
      bytesRead: index.bytes,
      cursor: index.cursorWith(waiting),
      pending,
      stamp: pending || waiting.length > 0 ? undefined : index.stamp,
    };
  }
}
