import type { LineContext } from '@weir/agents/context';
import type { Scope } from '@weir/shared/store/segments';
import type { Mark } from '../usage/mark';

/** A row on its way into a segment. */
export interface Row {
  id: string;
  /** What tells a duplicate within its source and session. It differs from `id` only for a redacted line. */
  key: string;
  source: string;
  machine: string | null;
  /** Whose row it was at the Weir that has passed it on. */
  statedSender?: string;
  session: string;
  /** As the row shows it, where a secret makes that differ from its scope's. */
  cwd?: string | null;
  time: string | null;
  type: string | null;
  /** The name of the file that it was read from, and its line there. */
  file?: string;
  line?: number;
  paths: readonly string[];
  data: Buffer;
  scope: Scope;
  /** Left out for a run's rows, which are withheld all together. */
  context?: LineContext;
  isRedacted: boolean;
  /** Its id was made up just now, so it cannot be a duplicate. */
  isNew?: boolean;
  /** It shared its line with other records. */
  isJoined?: boolean;
  /** The names of the side files that hold its output. */
  sideFiles?: readonly string[];
  /** For a side file: the key of the row that it belongs to. */
  partOf?: string;
  messageId?: string;
  origins?: readonly string[];
  usage?: Mark[];
}
