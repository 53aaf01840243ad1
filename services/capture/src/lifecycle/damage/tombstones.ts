import type { Safeguards } from '@weir/shared/contracts/safeguards';
import type { SessionFacts } from '@weir/shared/store/sessions';
import type { KeyList } from '../../store/append/session-rows';

/** What the safeguards keep of an erased part of a session. */
export interface Tombstone {
  facts: SessionFacts;
  /** These hold only fingerprints. */
  lists: KeyList[];
}

/** By the key of a session's part. */
export type Tombstones = Record<string, Tombstone>;

/** The fingerprints of a part's erased rows. Undefined if the safeguards cannot tell, as in a cluster. */
export function keptLossesOf(
  safeguards: Safeguards | undefined,
  workspaceId: string,
  partKey: string,
): KeyList[] | undefined {
  const kept = safeguards?.get<Tombstones>('tombstones', workspaceId);
  const tombstone = kept?.[partKey];
  if (!tombstone?.facts.erased) return kept && [];
  return tombstone.lists.length > 0 ? tombstone.lists : undefined;
}
