import { accessSync, constants, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, messageOf } from '@weir/shared/contracts/problems';
import { shellWord } from '@weir/shared/contracts/wording';
import { transcriptFolders } from '../arguments/transcript-folders';
import { counted } from '../terminal/text';
import type { Check, Fault } from './check';

/** What Weir cannot read it does not record, and the clients delete old transcripts. */
export const clientFolders: Check = {
  subject: "the clients' folders",
  isLocal: true,
  run() {
    const faults: Fault[] = [];
    let files = 0;
    const visit = (path: string, isFolder?: boolean): void => {
      try {
        if (isFolder ?? statSync(path).isDirectory()) {
          for (const entry of readdirSync(path, { withFileTypes: true }))
            visit(join(path, entry.name), entry.isDirectory());
        } else {
          accessSync(path, constants.R_OK);
          files++;
        }
      } catch (error) {
        // A client that is not installed, or a file that it has just deleted.
        if (codeOf(error) !== 'ENOENT') faults.push(unreadable(path, error));
      }
    };
    for (const folder of transcriptFolders()) visit(folder);
    return Promise.resolve({
      checked: `the clients' folders, where ${counted(files, 'file')} can be read`,
      faults,
    });
  },
};

function unreadable(path: string, error: unknown): Fault {
  return {
    code: 'unreadable-transcripts',
    message: `${path} cannot be read (${codeOf(error) ?? messageOf(error)}), so what it holds is not recorded.`,
    remedy: codeOf(error) === 'EACCES' ? `chmod -R u+rX ${shellWord(path)}` : `ls -ld ${shellWord(path)}`,
  };
}
