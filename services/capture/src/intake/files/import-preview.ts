import { Injectable } from '@nestjs/common';
import type { ReplyOf } from '@weir/shared/contracts/api';
import { Settings } from '@weir/shared/platform/settings';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { FilePlaces } from '../sources/file-places';
import { findFiles } from './find-files';
import { lastImportMs } from './last-import';
import { isNameIndex } from './thread-names';

/** Counts the transcripts that an import would read, and opens none. */
@Injectable()
export class ImportPreview {
  constructor(
    private readonly places: FilePlaces,
    private readonly settings: Settings,
  ) {}

  async of(workspace: Workspace, paths: string[]): Promise<ReplyOf<'previewImport'>> {
    const { machine } = this.settings;
    if (!machine) return { files: 0, bytes: 0, importedBefore: 'nothing' };
    const found = findFiles(paths, false).files.filter((file) => file.bytes > 0 && !isNameIndex(file));
    const unread = await this.places.unread(workspace.id, found);
    const counts = { files: unread.length, bytes: unread.reduce((sum, { bytes }) => sum + bytes, 0) };

    const neverRead = unread.filter(({ cursor }) => !cursor);
    const lastMs = lastImportMs(machine);
    if (neverRead.length === found.length)
      return { ...counts, importedBefore: lastMs === -Infinity ? 'nothing' : 'other-paths' };
    const wasPassedOver = neverRead.some(({ createdMs }) => createdMs < lastMs);
    return { ...counts, importedBefore: wasPassedOver ? 'other-paths' : 'these-paths' };
  }
}
