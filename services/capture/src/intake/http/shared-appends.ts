import type { IngestCounts } from '@weir/shared/contracts/api';
import { Batcher } from '@weir/shared/platform/tasks';
import type { Transaction } from '@weir/shared/platform/database';
import { Problem } from '@weir/shared/contracts/problems';
import type { Workspace } from '@weir/shared/contracts/workspace';
import type { Appender } from '../../store/append/appender';
import { addCounts, type Tally } from '../../store/append/sort-rows';
import type { Draft } from '../../rows/drafts/draft';

/** An append takes no more requests once it has this much. A flood can be paused only between two. */
const GROUP_BYTES = 1024 * 1024;

/** One request's rows, to be stored all or none. */
export interface Sending {
  workspace: Workspace;
  drafts: Draft[];
  /** Runs in the transaction, which fails if it does. */
  beforeCommit?: (tx: Transaction, total: IngestCounts) => Promise<void>;
}

type Outcome = PromiseSettledResult<IngestCounts>;

/**
 * A workspace has one append under way, and the requests that come meanwhile share the next: one question to
 * policy, one set of statements and one commit.
 */
export class SharedAppends {
  private readonly groups = new Batcher<Sending, Outcome>((group) => this.store(group), GROUP_BYTES);

  constructor(private readonly appendDrafts: Appender['append']) {}

  async append(sending: Sending): Promise<IngestCounts> {
    const bytes = sending.drafts.reduce((sum, draft) => sum + draft.bytes, 0);
    const outcome = await this.groups.submit(sending.workspace.id, sending, bytes);
    if (outcome.status === 'rejected') throw outcome.reason;
    return outcome.value;
  }

  private async store(group: Sending[]): Promise<Outcome[]> {
    const outcomes: Outcome[] = [];
    let isRefused = false;
    const approveAll = async (tx: Transaction, tallies: Tally[]): Promise<void> => {
      isRefused = true;
      let next = 0;
      for (const sending of group) {
        const value = await approve(tx, sending, tallies.slice(next, (next += sending.drafts.length)));
        outcomes.push({ status: 'fulfilled', value });
      }
      isRefused = false;
    };
    try {
      await this.appendDrafts(
        group[0]!.workspace,
        group.flatMap(({ drafts }) => drafts),
        { ignored: 'forget', waiting: new Map(), beforeCommit: approveAll },
      );
      return outcomes;
    } catch (reason) {
      // After any other failure the commit may have gone through, and a second try would double rows without an id.
      if (!isRefused || group.length === 1) return group.map(() => ({ status: 'rejected', reason }));
      const alone: Outcome[] = [];
      for (const sending of group) alone.push(...(await this.store([sending])));
      return alone;
    }
  }
}

async function approve(tx: Transaction, { beforeCommit }: Sending, tallies: Tally[]): Promise<IngestCounts> {
  const waitsFor = tallies.find(({ pending }) => pending > 0)?.waitsFor;
  if (waitsFor) throw new Problem(503, 'no-verdict', `${waitsFor} Nothing was stored.`);
  const total: IngestCounts = { rows: 0, duplicates: 0, ignored: 0, redacted: 0 };
  for (const tally of tallies) addCounts(total, tally);
  await beforeCommit?.(tx, total);
  return total;
}
