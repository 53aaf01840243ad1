import { Injectable } from '@nestjs/common';
import type { ErasureTarget } from '@weir/shared/contracts/api';
import { Database } from '@weir/shared/platform/database';
import type { Counts, ErasureFindings, MatchedRows, ErasureSearch } from '@weir/shared/contracts/questions';
import { ERASED_CAUSE, Judge, type Ruling, UPGRADING, upgrading } from '@weir/shared/store/judge';
import { type HeadRow, openHead } from '@weir/shared/store/tables';
import { partsOf, readSessionFacts, RUNS_SENDER } from '@weir/shared/store/sessions';
import { readable } from '@weir/shared/store/damage';
import { DataKey, lookupKey } from '@weir/shared/platform/sealing';
import { placesHeld, rowsByScope, RUN_SOURCE, type SegmentIndex } from '@weir/shared/store/segments';

const PAGE_SEGMENTS = 500;
const PAGE_BYTES = 32 * 1024 * 1024;
const MINE = 'workspace_id = tenancy.tenant()';

const NEXT_PAGE = `
  SELECT page.*, run.actor_key AS starter FROM (
    SELECT session_key, partition, seq, rows, wrapped_key, ${readable('sealed_index')} AS sealed_index,
      sum(bytes) OVER (ORDER BY session_key, seq) - bytes AS before
    FROM capture.segments
    WHERE ${MINE} AND (session_key, seq) > ($1, $2) AND appended_at <= $3::timestamptz
      AND ($4::text IS NULL OR session_key = $4)
    ORDER BY session_key, seq LIMIT ${PAGE_SEGMENTS}
  ) AS page LEFT JOIN capture.agentenv_run_details AS run ON ${MINE} AND run.session_key = page.session_key
  WHERE before < ${PAGE_BYTES} ORDER BY page.session_key, seq`;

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
       SELECT session_key, sum(rows) AS rows FROM capture.segments WHERE ${MINE} AND session_key = ANY($1) GROUP BY 1
     ) AS sums) AS "rowsByRun"`;

interface Listed extends HeadRow {
  /** If the session is a run, the key of the actor who started it. */
  starter: string | null;
}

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
    const page: Listed[] = [];
    const indexes: SegmentIndex[] = [];
    const last = await this.database.transaction(workspaceId, async (tx) => {
      const found = await tx.query<Listed>(NEXT_PAGE, [...after, until, onlySession]);
      for (const listed of found) {
        const head = await openHead(tx, this.dataKey, listed);
        if (head) indexes[page.push(listed) - 1] = head.index;
      }
      return found.at(-1);
    });
    const rulings = await this.rulings(workspaceId, target, indexes);
    const othersInRuns = new Map<string, number>();
    // Rows that another sender posted under a run's id are not part of the run.
    page.forEach((listed, at) => {
      const { sender = RUNS_SENDER, runs } = indexes[at]!;
      if (listed.starter === null || sender === RUNS_SENDER) return;
      listed.starter = null;
      const rows = runs.reduce((sum, [, count]) => sum + count, othersInRuns.get(listed.session_key) ?? 0);
      othersInRuns.set(listed.session_key, rows);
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
    page.forEach(({ session_key, partition, seq, ...listed }, at) => {
      const index = indexes[at]!;
      const rows = rowsByScope(index);
      const scopes = [...rows.keys()].filter((scope) => rows[scope]! > 0 && isCovered(rulings[at]![scope]!));
      rulings[at]!.forEach((ruling, scope) => {
        if (target.kind === 'directory' && rows[scope]! > 0 && followsErased(ruling))
          rowsAfter[session_key] = (rowsAfter[session_key] ?? 0) + rows[scope]!;
      });
      if (scopes.length === 0 && listed.starter !== starter) return;
      if (search.through && seq > (search.through[partition] ?? 0)) {
        if (!cwdByRun.has(session_key)) lateRows += scopes.reduce((sum, scope) => sum + rows[scope]!, 0);
        return;
      }
      through[partition] = Math.max(through[partition] ?? 0, seq);
      if (listed.starter !== null) cwdByRun.set(session_key, index.scopes[0]!.cwd);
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
      last && cwdByRun.has(last.session_key) && !(await this.isShared(workspaceId, last.session_key));
    return {
      cuts,
      runs,
      counts: { ...counts, rows: directories.reduce((sum, { rows }) => sum + rows, 0) },
      directories,
      rowsAfter,
      through,
      lateRows,
      next: last && [last.session_key, skipsRun ? Number.MAX_SAFE_INTEGER : last.seq],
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
