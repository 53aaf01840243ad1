import type { ConversationFormat } from './events';
import type { UsageFormat } from './usage';

/** All that Weir knows of one client. No member is optional, so that a new client cannot leave out a protection. */
export interface Client {
  /** The `source` of its rows. It is stored, so it never changes. */
  source: string;
  /** As its makers write it. */
  name: string;
  conversation: ConversationFormat;
  usage: UsageFormat;
}
