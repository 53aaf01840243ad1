import { basename } from 'node:path';
import { clientOf } from '@weir/agents/clients';
import { DraftBuilder } from '../../rows/drafts/draft-builder';
import { OpenFile } from '../sources/open-file';
import type { FileFormat } from '../transcripts/file-format';
import type { LinesPart } from './lines-cursor';
import type { FileTask, ReadSettings } from '../sources/reading';
import { survey } from './survey';
import { SideRows } from '../transcripts/side-rows';

/** A side file that no line owns. It may be about anything in its session, in a directory that nothing tells. */
export async function readOrphan(
  path: string,
  { source, folder, transcript }: NonNullable<FileTask['orphanOf']>,
  settings: ReadSettings,
): Promise<LinesPart> {
  const format = transcript === undefined ? undefined : await formatOf(transcript, settings);
  const builder = new DraftBuilder(settings.actor, 'side files');
  const sideRows = new SideRows(clientOf(source)!.sideFiles!, folder, settings.redacts);
  if (transcript === undefined || format?.source === source) {
    const rows = sideRows.rowsOf(path, {
      source,
      machine: settings.machine.name,
      session: (format?.firstSession ?? basename(folder)).slice(0, 512),
      time: null,
      paths: [],
      scope: { cwd: null, retells: true, unplaced: true },
    });
    for (const row of rows) builder.add(row);
  }
  const marks = { sideFiles: sideRows.take(), isFromStart: true, isOrphan: true } as const;
  return {
    path: folder,
    rowBytes: builder.bytes,
    drafts: builder.take(),
    rejected: [],
    bytesRead: 0,
    ...marks,
  };
}

async function formatOf(path: string, { machine, redacts }: ReadSettings): Promise<FileFormat | undefined> {
  const file = new OpenFile(path);
  try {
    await file.verify();
    return (await survey(file, { home: machine.userHome }, redacts)).format;
  } finally {
    file.close();
  }
}
