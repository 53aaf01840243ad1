import { existsSync } from 'node:fs';
import { Injectable } from '@nestjs/common';
import { Database, MINE, type Transaction } from '@weir/shared/platform/database';
import { isWithin } from '@weir/shared/contracts/paths';
import type { FactsBySession } from '@weir/shared/store/sessions';
import { OPEN_IMPORT, type OpenImport, OpenImports, type PartlyRead } from '@weir/shared/store/imports';
import { partitionOf, SegmentReader, SegmentWriter, sessionsStoredAfter } from '@weir/shared/store/tables';
import { DataKey, lookupKey } from '@weir/shared/platform/sealing';
import type { Workspace } from '@weir/shared/contracts/workspace';
import type { FoundFile } from '../sources/found';
import type { ImportAccount } from '../sources/import-account';
import { PartlyReadTranscripts } from './partly-read';
import type { FilePart } from '../sources/reading';

const HELD =
  'What may retell the rest, such as a title, is held until you import that or run "weir policy release".';

/** What one import knows of the marks. */
export interface Marks {
  workspace: Workspace;
  paths: string[];
  imports: OpenImport[];
  partlyRead: PartlyReadTranscripts;
}

/** Marks an import that takes several transactions, so that the gate can tell when one was interrupted. */
@Injectable()
export class ImportMarks {
  constructor(
    private readonly database: Database,
    private readonly dataKey: DataKey,
    private readonly segments: SegmentReader,
    private readonly writer: SegmentWriter,
    private readonly openImports: OpenImports,
  ) {}

  async load(workspace: Workspace, paths: string[]): Promise<Marks> {
    const { imports, transcripts } = await this.openImports.list(workspace.id);
    return { workspace, paths, imports, partlyRead: new PartlyReadTranscripts(transcripts) };
  }

  /** An earlier mark for the same paths stays, because it reaches further back. */
  async open({ workspace, paths, imports }: Marks): Promise<void> {
    const key = lookupKey(paths.join('\0'));
    if (imports.some((open) => open.key === key)) return;
    const mark: OpenImport = {
      key,
      paths,
      after: await this.segments.heads(workspace),
      listsPartlyRead: true,
    };
    await this.database.transaction(workspace.id, (tx) => this.save(tx, mark));
    imports.push(mark);
  }

  /** In the transaction that stores the parts. */
  async note(tx: Transaction, { workspace, partlyRead }: Marks, parts: FilePart[]): Promise<void> {
    const { saved, finished } = partlyRead.add(parts);
    for (const transcript of saved) await this.save(tx, transcript);
    for (const transcript of finished) await this.setFacts(tx, workspace, transcript, false);
    await this.remove(tx, finished);
  }

  /**
   * The import has ended, which also ends every interrupted one within its paths, or whose paths have gone. What is
   * still partly read is written into its sessions' facts, so that only the rows that draw on it stay behind.
   */
  async close(marks: Marks, found: FoundFile[], account: ImportAccount): Promise<void> {
    const { workspace, paths, imports, partlyRead } = marks;
    const isDone = (path: string): boolean => paths.some((done) => isWithin(done, path)) || !existsSync(path);
    const ended = imports.filter((open) => open.paths.every(isDone));
    const unfinished = partlyRead.all().filter(({ path }) => path !== undefined);
    if (ended.length + unfinished.length === 0) return;
    await this.database.transaction(workspace.id, async (tx) => {
      for (const { path, ...transcript } of unfinished) {
        await this.setFacts(tx, workspace, transcript, true);
        await this.save(tx, transcript);
        account.warn({ file: path!, reason: `Only its first ${transcript.lines} lines were read. ${HELD}` });
      }
      for (const open of ended) {
        const isFound = (): boolean =>
          open.paths.some((root) => found.some(({ path }) => isWithin(root, path)));
        if (!open.listsPartlyRead && !isFound()) {
          await this.setFacts(
            tx,
            workspace,
            { key: open.key, sessionKeys: await sessionsStoredAfter(tx, open.after) },
            true,
          );
          account.warn({ file: open.paths.join(', '), reason: `Its import was interrupted. ${HELD}` });
        }
        account.excuse(open.paths.filter((path) => !existsSync(path)));
      }
      await this.remove(tx, ended);
    });
  }

  private async setFacts(
    tx: Transaction,
    workspace: Workspace,
    { key, sessionKeys }: Pick<PartlyRead, 'key' | 'sessionKeys'>,
    isPartlyRead: boolean,
  ): Promise<void> {
    await this.writer.lock(
      tx,
      sessionKeys.map((session) => partitionOf(session, workspace)),
    );
    const changed: FactsBySession = new Map();
    for (const [session, facts] of await this.writer.readFacts(tx, sessionKeys)) {
      const { partlyRead = [] } = facts;
      if (facts.erased === 'wholly' || partlyRead.includes(key) === isPartlyRead) continue;
      changed.set(session, {
        ...facts,
        partlyRead: isPartlyRead ? [...partlyRead, key] : partlyRead.filter((one) => one !== key),
      });
    }
    await this.writer.saveFacts(tx, changed);
  }

  private async save(tx: Transaction, mark: OpenImport | PartlyRead): Promise<void> {
    await tx.query(
      `INSERT INTO capture.open_imports (key, sealed_import) VALUES ($1, $2)
       ON CONFLICT (workspace_id, key) DO UPDATE SET sealed_import = excluded.sealed_import`,
      [mark.key, this.dataKey.sealJson(tx.workspaceId, OPEN_IMPORT, mark)],
    );
  }

  private async remove(tx: Transaction, marks: { key: string }[]): Promise<void> {
    if (marks.length === 0) return;
    await tx.query(`DELETE FROM capture.open_imports WHERE ${MINE} AND key = ANY($1)`, [
      marks.map(({ key }) => key),
    ]);
  }
}
