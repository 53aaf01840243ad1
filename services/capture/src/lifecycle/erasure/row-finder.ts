import { Injectable } from '@nestjs/common';
import type { ErasureTarget } from '@weir/shared/contracts/api';
import { Database, MINE } from '@weir/shared/platform/database';
import type { Counts, ErasureFindings, MatchedRows, ErasureSearch } from '@weir/shared/contracts/questions';
import { ERASED_CAUSE, Judge, type Ruling, UPGRADING, upgrading } from '@weir/shared/store/judge';
import { pageBySession, SEGMENT_ENTRIES } from '@weir/shared/store/tables';
import { partsOf, readSessionFacts, RUNS_SENDER } from '@weir/shared/store/sessions';
import { DataKey, lookupKey } from '@weir/shared/platform/sealing';
import { placesHeld, rowsByScope, RUN_SOURCE, type SegmentIndex } from '@weir/shared/store/segments';

const ofEpisodes = (amount: string, table: string): string =>
  `(SELECT ${amount} FROM capture.agentenv_protocol_${table} WHERE ${MINE} AND episode_id IN (TABLE episodes))`;

const COUNT_RUNS = `
  WITH runs AS (SELECT id FROM capture.agentenv_run_details WHERE ${MINE} AND session_key = ANY($1)),
    episodes AS (SELECT id FROM capture.agentenv_episode_details WHERE ${MINE} AND run_id IN (TABLE runs)),
    baselines AS (SELECT id FROM capture.agentenv_human_baseline_sessions WHERE ${MINE} AND run_id IN (TABLE runs))
  SELECT (SELECT count(*) FROM runs) AS protocol_run, (SELECT count(*) FROM episodes) AS protocol_episode,
    ${ofEpisodes('coalesce(sum(rows), 0)', 'observation_traces')} AS observation_trace,
    ${ofEpisodes('coalesce(sum(rows), 0)', 'reward_traces')} AS reward_trace,
    ${ofEpisodes('count(*)', 'action_authority_bindings')} AS protocol_action_authority_binding,
    ${ofEpisodes('count(*)', 'execution_idempotency')} AS protocol_execution_idempotency,
    (SELECT count(*) FROM baselines) AS human_baseline_session,
    (SELECT count(*) FROM capture.agentenv_human_baseline_consent_events
     WHERE ${MINE} AND session_id IN (TABLE baselines)) AS human_baseline_consent_event,
    (SELECT json_object_agg(session_key, rows) FROM (
       SELECT session_key, sum(rows) AS rows FROM ${SEGMENT_ENTRIES} AS segments WHERE session_key = ANY($1) GROUP BY 1
     ) AS sums) AS "rowsByRun"`;

/** Finds what an erasure covers, a page at a time, among the segments that open. It changes nothing. */
@Injectable()
export class RowFinder {
  constructor(
    private readonly database: Database,
    private readonly dataKey: DataKey,
    private readonly judge: Judge,
  ) {}

  async find(workspaceId: string, target: ErasureTarget, search: ErasureSearch): Promise<ErasureFindings> {
    const { after = ['', 0], until = 'infinity' } = search;
    const onlySession = target.kind === 'run' ? lookupKey(target.target) : null;
    const { page, last } = await this.database.transaction(workspaceId, (tx) =>
      pageBySession(tx, this.dataKey, { after, until, onlySession }),
    );
    const indexes = page.map(({ index }) => index);
    const rulings = await this.rulings(workspaceId, target, indexes);
    const othersInRuns = new Map<string, number>();
    // Rows that another sender posted under a run's id are not part of the run.
    page.forEach((listed, at) => {
      const { sender = RUNS_SENDER, runs } = indexes[at]!;
      if (listed.starter === null || sender === RUNS_SENDER) return;
      listed.starter = null;
      const rows = runs.reduce((sum, [, count]) => sum + count, othersInRuns.get(listed.sessionKey) ?? 0);
      othersInRuns.set(listed.sessionKey, rows);
    });
    const starter = target.kind === 'actor' ? lookupKey(target.target) : undefined;

    const cuts: MatchedRows[] = [];
    const rowsAfter: ErasureFindings['rowsAfter'] = {};
    const through: ErasureFindings['through'] = {};
    let lateRows = 0;
    const cwdByRun = new Map<string, string | null>();
    const rowsByCwd = new Map<string | null, number>();
    const tally = (cwd: string | null, rows: number): unknown =>
      rowsByCwd.set(cwd, (rowsByCwd.get(cwd) ?? 0) + rows);
    page.forEach(({ sessionKey, partition, seq, ...listed }, at) => {
      const index = indexes[at]!;
      const rows = rowsByScope(index);
      const scopes = [...rows.keys()].filter((scope) => rows[scope]! > 0 && isCovered(rulings[at]![scope]!));
      rulings[at]!.forEach((ruling, scope) => {
        if (target.kind === 'directory' && rows[scope]! > 0 && followsErased(ruling))
          rowsAfter[sessionKey] = (rowsAfter[sessionKey] ?? 0) + rows[scope]!;
      });
      if (scopes.length === 0 && listed.starter !== starter) return;
      if (search.through && seq > (search.through[partition] ?? 0)) {
        if (!cwdByRun.has(sessionKey)) lateRows += scopes.reduce((sum, scope) => sum + rows[scope]!, 0);
        return;
      }
      through[partition] = Math.max(through[partition] ?? 0, seq);
      if (listed.starter !== null) cwdByRun.set(sessionKey, index.scopes[0]!.cwd);
      else {
        cuts.push({ partition, seq, scopes, formerly: formerPlaces(index, scopes) });
        for (const scope of scopes) tally(index.scopes[scope]!.cwd, rows[scope]!);
      }
    });

    const runs = [...cwdByRun.keys()];
    const { rowsByRun, ...counts } = await this.countRuns(workspaceId, runs);
    for (const [run, cwd] of cwdByRun) tally(cwd, (rowsByRun?.[run] ?? 0) - (othersInRuns.get(run) ?? 0));
    const directories = Array.from(rowsByCwd, ([dir, rows]) => ({ dir, rows }));
    const skipsRun =
      last && cwdByRun.has(last.sessionKey) && !(await this.isShared(workspaceId, last.sessionKey));
    return {
      cuts,
      runs,
      counts: { ...counts, rows: directories.reduce((sum, { rows }) => sum + rows, 0) },
      directories,
      rowsAfter,
      through,
      lateRows,
      next: last && [last.sessionKey, skipsRun ? Number.MAX_SAFE_INTEGER : last.seq],
    };
  }

  /** For each index, whether each of its scopes is covered. */
  async covered(workspaceId: string, target: ErasureTarget, indexes: SegmentIndex[]): Promise<boolean[][]> {
    return (await this.rulings(workspaceId, target, indexes)).map((ofScopes) => ofScopes.map(isCovered));
  }

  private async rulings(
    workspaceId: string,
    { kind, target }: ErasureTarget,
    indexes: SegmentIndex[],
  ): Promise<Ruling[][]> {
    if (kind === 'actor' || kind === 'run') {
      return indexes.map(({ actor, source, scopes }) => {
        const isTarget = kind === 'actor' ? actor === target : source === RUN_SOURCE;
        return scopes.map((): Ruling => ({ class: isTarget ? 'ignore' : 'full' }));
      });
    }
    const { rulings } = await this.judge.judge(workspaceId, indexes, { alone: { kind, target } });
    if (rulings.some(([first]) => first === UPGRADING)) throw upgrading();
    return rulings;
  }

  private async isShared(workspaceId: string, sessionKey: string): Promise<boolean> {
    const facts = await this.database.transaction(workspaceId, (tx) =>
      readSessionFacts(tx, this.dataKey, [sessionKey]),
    );
    return partsOf(sessionKey, facts).length > 1;
  }

  private async countRuns(
    workspaceId: string,
    runs: string[],
  ): Promise<Counts & { rowsByRun?: Record<string, number> | null }> {
    return runs.length === 0 ? {} : (await this.database.query<Counts>(workspaceId, COUNT_RUNS, [runs]))[0]!;
  }
}

function isCovered(ruling: Ruling): boolean {
  return ruling.class === 'ignore';
}

/** Whether the rows follow something that this erasure covers, not just something that an earlier one did. */
function followsErased({ holds = [] }: Ruling): boolean {
  return holds.some(({ reason, cause }) => reason === 'after-private' && cause !== ERASED_CAUSE);
}

function formerPlaces(index: SegmentIndex, scopes: number[]): MatchedRows['formerly'] {
  const split = scopes.filter((scope) => index.scopes[scope]!.splitFrom !== undefined);
  if (split.length === 0) return undefined;
  return Object.fromEntries(split.map((scope) => [scope, placesHeld(index, scope).slice(1)]));
}
