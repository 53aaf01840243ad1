import type { Client } from '@weir/agents/client';
import type { Link } from '@weir/agents/context';
import type { Machine } from '@weir/shared/platform/settings';
import type { ReaderContext } from '@weir/agents/reading/reader';
import type { Reach } from '@weir/agents/reading/paths/places';
import type { OpenFile } from '../sources/open-file';
import type { FileFormat } from './file-format';

/** Where a transcript's lines come from. Without a file there are no others beside it, and no line waits. */
export interface LineSource {
  client: Client;
  format: FileFormat;
  machine: Pick<Machine, 'userHome' | 'transcriptRoots'>;
  file?: OpenFile;
  sideFile?: ReaderContext['sideFile'];
  /** Without a file, where a sub-agent had been by the time of its report. It may throw `LineWaits`. */
  agentPlaces?: (agent: Link, time: string | null) => Reach | undefined;
  /** The lines were written on another machine, so this one's disk tells nothing of them. */
  isElsewhere?: boolean;
  /** Is told of the transcripts of the file's parents. */
  onParent?: (path: string) => void;
  /** How many agents' reports have led here. */
  depth?: number;
}
