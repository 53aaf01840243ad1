import type { Scope } from '@weir/shared/segments';
import type { Marks } from '../usage/mark';

/** A row on its way into a segment. */
export interface Row {
  id: string;
  /** What tells a duplicate within its source and session. It differs from `id` only for a redacted line. */
  key: string;
  source: string;
  machine: string | null;
  session: string;
  time: string | null;
  type: string | null;
  /** The name of the file that it was read from, and its line there. */
  file?: string;
  line?: number;
  paths: readonly string[];
  data: Buffer;
  scope: Scope;
  isRedacted: boolean;
  /** Its id was made up just now, so it cannot be a duplicate. */
  isNew?: boolean;
  messageId?: string;
  origins?: readonly string[];
  usage?: Marks;
}
