import { Injectable } from '@nestjs/common';
import type { ErasureTarget } from '@weir/shared/contracts/api';
import { Database } from '@weir/shared/platform/database';
import type { FoundRemoved, RemovedRows } from '@weir/shared/contracts/questions';
import { readSessionFacts, type SessionFacts } from '@weir/shared/store/sessions';
import { DataKey } from '@weir/shared/platform/sealing';
import { type Removal, RemovalLog } from '@weir/shared/store/tables';
import { SessionScrubber } from './session-scrubber';

/** Finds, among the rows that have gone already, those that an erasure would have covered. It changes nothing. */
@Injectable()
export class RemovalFinder {
  constructor(
    private readonly database: Database,
    private readonly dataKey: DataKey,
    private readonly log: RemovalLog,
    private readonly scrubber: SessionScrubber,
  ) {}

  async find(workspaceId: string, target: ErasureTarget, after: number): Promise<FoundRemoved> {
    const { page, facts } = await this.database.transaction(workspaceId, async (tx) => {
      const page = await this.log.page(tx, target, after);
      const keys = new Set(page.flatMap(({ sessionKey }) => sessionKey ?? []));
      return { page, facts: await readSessionFacts(tx, this.dataKey, [...keys]) };
    });
    const covered = new Set(await this.scrubber.coveredIn(workspaceId, target, facts));
    const matches = page.map((removal) => {
      const key = removal.sessionKey ?? '';
      return matchOf(target, removal, facts.get(key), covered.has(key));
    });
    const rowsWith = (match: Match): RemovedRows[] =>
      page
        .filter((_, at) => matches[at] === match)
        .map(({ id, partition, seq, places }) => ({ id, partition, seq, places }));
    return { certain: rowsWith('certain'), possible: rowsWith('possible'), next: page.at(-1)?.id };
  }
}

type Match = 'certain' | 'possible' | 'none';

/** `isCovered` says that the erasure covers part of the session, going by its remaining facts. */
function matchOf(
  { kind }: ErasureTarget,
  { sessionKey, isTarget, hasSummary }: Removal,
  facts: SessionFacts | undefined,
  isCovered: boolean,
): Match {
  if (sessionKey === null) return 'possible';
  if (isTarget || (kind === 'session' && isCovered)) return 'certain';
  if (kind === 'actor' || kind === 'run') return 'none';
  // A summary is erased with the session that it summarises, and the log does not say which that was.
  if (hasSummary) return 'possible';
  // An earlier erasure may have removed the origins or prompts that linked this session to the target.
  if (kind === 'session')
    return facts?.hadOrigins || (facts?.erased && facts.forkedAt?.length) ? 'possible' : 'none';
  // A session's directories outlive its rows' expiry, but not an erasure, nor the expiry of a run.
  return isCovered || !facts || facts.erased ? 'possible' : 'none';
}
