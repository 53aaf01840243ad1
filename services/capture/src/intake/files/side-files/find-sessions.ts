import { existsSync } from 'node:fs';
import type { FoundFile, FoundSession } from '../../sources/found';
import { foundFile } from '../../sources/open-file';
import { listAgents, listResults } from '../../transcripts/list-side-files';

/** The sessions that have side files. `folders` are those that were met, whose transcript may be gone. */
export function findSessions(
  { source, layout }: Pick<FoundSession, 'source' | 'layout'>,
  transcripts: FoundFile[],
  folders: Iterable<string>,
): FoundSession[] {
  const byFolder = new Map<string, FoundFile[]>();
  for (const file of transcripts) {
    const folder = layout.folderOf(file.path);
    if (folder !== undefined && !byFolder.get(folder)?.push(file)) byFolder.set(folder, [file]);
  }
  for (const folder of folders) if (!byFolder.has(folder)) byFolder.set(folder, []);

  return [...byFolder].flatMap(([folder, found]) => {
    const agents = listAgents(layout, folder);
    const sideFiles = [...listResults(layout, folder), ...agents.notes].map(({ path, stats }) =>
      foundFile(path, stats, false),
    );
    if (sideFiles.length === 0) return [];
    const paths = new Set(found.map(({ path }) => path));
    const own = ['', '.gz', '.zst'].map((ending) => layout.transcriptOf(folder) + ending).find(existsSync);
    const isWhole = [own ?? [], agents.transcripts].flat().every((path) => paths.has(path));
    return { source, layout, folder, transcripts: found, sideFiles, isWhole };
  });
}
