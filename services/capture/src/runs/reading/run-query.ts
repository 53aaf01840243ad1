import { Injectable } from '@nestjs/common';
import type { InputOf, ReplyOf, RunSummary } from '@weir/shared/contracts/api';
import { Database, isUuid } from '@weir/shared/platform/database';
import { Judge, type Ruling } from '@weir/shared/store/judge';
import { readable } from '@weir/shared/store/damage';
import { lookupKey } from '@weir/shared/platform/sealing';
import { type Caller, mayAccess } from '@weir/shared/tenancy/workspaces';
import { RowQuery } from '../../read/rows/row-query';
import { RunDetails } from '../projection/details';
import { runNotFound, runWithheld } from '../model/refusals';
import { indexOfRun } from '../model/run-rows';
import type { RunLabels } from '../model/state';
import { byId } from '../recording/state-loader';
import { RunSummaries } from './run-summaries';

const PAGE_RUNS = 1000;

/** Runs that do not match come too, because the withheld count may not depend on what is searched for. */
const PAGE = `
  SELECT run.id, started_at AS "startedAt", ${readable('sealed_labels')} AS sealed_labels,
    ($4::boolean IS NULL OR $4 = (ended_at IS NOT NULL)) AND ($5::boolean IS NULL OR pinned = $5)
    AND ($6::timestamptz IS NULL OR started_at >= $6) AND ($7::timestamptz IS NULL OR started_at < $7)
    AND ($8::text IS NULL OR manifest = $8)
    AND ($11::text IS NULL AND ($9::text IS NULL OR agent_key = $9) AND ($10::text IS NULL OR model_key = $10)
      OR EXISTS (
        SELECT FROM capture.agentenv_episode_details AS episode WHERE workspace_id = tenancy.tenant() AND run_id = run.id
        AND ($9 IS NULL OR episode.agent_key = $9) AND ($10 IS NULL OR episode.model_key = $10)
        AND ($11 IS NULL OR task_key = $11))) AS matches
  FROM capture.agentenv_protocol_runs AS run, ${byId('run_details', 'run.id')} AS details
  WHERE run.workspace_id = tenancy.tenant() AND ($1::timestamptz IS NULL OR (started_at, run.id) < ($1, $2::uuid))
    AND actor_key = ALL($3::text[])
  ORDER BY started_at DESC, run.id DESC LIMIT ${PAGE_RUNS}`;

interface Candidate {
  id: string;
  startedAt: Date;
  sealed_labels: Buffer;
  matches: boolean | null;
}

/** The query read of runs. It shows what `GET /v1/rows` would, and an ingest token only its own. */
@Injectable()
export class RunQuery {
  constructor(
    private readonly database: Database,
    private readonly judge: Judge,
    private readonly rows: RowQuery,
    private readonly details: RunDetails,
    private readonly summaries: RunSummaries,
  ) {}

  /** Newest first. */
  async list(caller: Caller, filter: InputOf<'listRuns'>): Promise<{ runs: RunSummary[]; withheld: number }> {
    const workspaceId = caller.workspace.id;
    const shown = await this.rows.classesShownTo(caller, filter);
    const runs: RunSummary[] = [];
    let withheld = 0;
    for await (const page of this.pages(caller, filter)) {
      const rulings = await this.rulingsOn(
        workspaceId,
        page.map(({ id, sealed_labels }) => ({
          id,
          ...this.details.labels<RunLabels>(workspaceId, sealed_labels),
        })),
      );
      const visible = page.filter((_, at) => shown.includes(rulings[at]!.class));
      withheld += page.length - visible.length;
      const wanted = visible
        .filter(({ matches }) => matches)
        .slice(0, (filter.limit ?? Infinity) - runs.length);
      const rulingOn = new Map(page.map(({ id }, at) => [id, rulings[at]!]));
      const summaries = await this.summaries.ofRuns(
        workspaceId,
        wanted.map(({ id }) => id),
      );
      runs.push(...summaries.map((run) => marked(run, rulingOn.get(run.id)!)));
    }
    return { runs, withheld };
  }

  async show(caller: Caller, input: InputOf<'showRun'>): Promise<ReplyOf<'showRun'>> {
    const run = await this.visible(caller, input);
    return { ...run, episodes: await this.summaries.ofEpisodes(caller.workspace.id, run) };
  }

  /** Refuses a run that the caller may not see. */
  async visible(caller: Caller, input: InputOf<'showRun'>): Promise<RunSummary> {
    const workspaceId = caller.workspace.id;
    const shown = await this.rows.classesShownTo(caller, input);
    const [run] = await this.summaries.ofRuns(workspaceId, [input.id].filter(isUuid));
    if (!run || run.actor !== (onlyActor(caller) ?? run.actor)) throw runNotFound();
    const [ruling] = await this.rulingsOn(workspaceId, [run]);
    if (!shown.includes(ruling!.class)) throw runWithheld();
    return marked(run, ruling!);
  }

  private async rulingsOn(
    workspaceId: string,
    runs: Pick<RunSummary, 'id' | 'actor' | 'cwd'>[],
  ): Promise<Ruling[]> {
    const { rulings } = await this.judge.judge(
      workspaceId,
      // A summary retells its run, and so the folders of its trials.
      runs.map((run) => ({ ...indexOfRun(run.id, run), scopes: [{ cwd: run.cwd, retells: true as const }] })),
    );
    return rulings.flat();
  }

  private async *pages(caller: Caller, filter: InputOf<'listRuns'>): AsyncGenerator<Candidate[]> {
    const { state, pinned, since, until, manifest, agent, model, task } = filter;
    const parameters = [
      [filter.actor, onlyActor(caller)].filter((actor) => actor !== undefined).map(lookupKey),
      state && state === 'ended',
      pinned,
      ...[since, until].map((time) => time && new Date(time)),
      manifest,
      ...[agent, model, task].map((name) => name && lookupKey(name)),
    ];
    let last: Candidate | undefined;
    do {
      const before = [last?.startedAt, last?.id];
      yield await this.database.transaction(caller.workspace.id, async (tx) => {
        const page = await tx.query<Candidate>(PAGE, [...before, ...parameters]);
        last = page[PAGE_RUNS - 1];
        return this.details.undamaged(tx, page);
      });
    } while (last);
  }
}

function marked(run: RunSummary, ruling: Ruling): RunSummary {
  return ruling.class === 'full' ? run : { ...run, localOnly: true };
}

function onlyActor(caller: Caller): string | undefined {
  return mayAccess(caller, 'read') ? undefined : caller.actor;
}
