import { Injectable } from '@nestjs/common';
import type { EpisodeStep, InputOf, ReplyOf, RewardPoint } from '@weir/shared/contracts/api';
import { Database } from '@weir/shared/platform/database';
import { Problem } from '@weir/shared/contracts/problems';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import { countIn, PAGE_TEXT_BYTES } from '../../read/rows/paging';
import { RowQuery, type Viewer } from '../../read/rows/row-query';
import { scopedLines } from '../../read/rows/seen-segment';
import { SegmentOpener } from '../../read/rows/segment-opener';
import { dataOf, timeOf, typeOf } from '../../rows/drafts/row-head';
import type { RowPosition } from '../model/events';
import { RunQuery } from './run-query';

const PAGE_STRETCHES = 1000;
const OF_EPISODE = 'workspace_id = tenancy.tenant() AND episode_id = $1';

const EPISODE = `
  SELECT id, steps FROM capture.agentenv_protocol_episodes
  WHERE workspace_id = tenancy.tenant() AND run_id = $1 AND number = $2`;
const STRETCH_OF_STEP = `
  SELECT seq, line FROM capture.agentenv_protocol_observation_traces
  WHERE ${OF_EPISODE} AND first_step + rows > $2 ORDER BY seq, line LIMIT 1`;
const stretchesIn = (trace: string): string => `(
  SELECT seq, line, lines FROM capture.agentenv_protocol_${trace}_traces
  WHERE ${OF_EPISODE} AND (seq, line) >= ($2, $3) ORDER BY seq, line LIMIT ${PAGE_STRETCHES})`;
const REWARD_STRETCHES = stretchesIn('reward');
const ALL_STRETCHES = `${stretchesIn('observation')} UNION ${REWARD_STRETCHES} ORDER BY seq, line LIMIT ${PAGE_STRETCHES}`;

type Asked = Viewer & { id: string; number: number };

/** Reads an episode's steps through the query read. The traces only say where to look. */
@Injectable()
export class StepQuery {
  constructor(
    private readonly database: Database,
    private readonly runs: RunQuery,
    private readonly rows: RowQuery,
    private readonly opener: SegmentOpener,
  ) {}

  async steps(
    caller: Caller,
    { cursor, limit, ...asked }: InputOf<'listSteps'>,
  ): Promise<ReplyOf<'listSteps'>> {
    const after = countIn(cursor);
    const { id } = await this.episode(caller, asked);
    const [start] = await this.database.query<RowPosition>(caller.workspace.id, STRETCH_OF_STEP, [
      id,
      after + 1,
    ]);
    const steps: EpisodeStep[] = [];
    let bytes = 0;
    for await (const line of this.lines(caller, asked, id, ALL_STRETCHES, start)) {
      const { step, reward } = numbersIn(line);
      const last = steps.at(-1);
      if (step === null || step <= after) continue;
      if (typeOf(line) === 'reward') {
        if (last?.step === step) last.reward = reward;
        continue;
      }
      if (steps.length === limit || bytes >= PAGE_TEXT_BYTES) return { steps, next: String(last!.step) };
      steps.push({ step, reward: null, time: timeOf(line), line: line.toString('utf8', 0, line.length - 1) });
      bytes += line.length;
    }
    return { steps, next: null };
  }

  async rewards(
    caller: Caller,
    { points: most, ...asked }: InputOf<'listRewards'>,
  ): Promise<ReplyOf<'listRewards'>> {
    const { id, steps } = await this.episode(caller, asked);
    const stepsPerPoint = Math.ceil(steps / most) || 1;
    const points = new Map<number, RewardPoint>();
    let [total, sum, count] = [0, 0, 0];
    for await (const line of this.lines(caller, asked, id, REWARD_STRETCHES, { seq: 0, line: 0 })) {
      if (typeOf(line) !== 'reward') continue;
      const { step, reward } = numbersIn(line);
      // Steps that have come since they were counted would make too many points.
      if (step === null || step > steps) continue;
      const point = Math.ceil(step / stepsPerPoint);
      if (!points.has(point)) [sum, count] = [0, 0];
      total += reward;
      sum += reward;
      points.set(point, { step, reward: sum / ++count, total });
    }
    return { stepsPerPoint, points: [...points.values()] };
  }

  private async episode(caller: Caller, asked: Asked): Promise<{ id: string; steps: number }> {
    const run = await this.runs.visible(caller, asked);
    const [episode] = await this.database.query<{ id: string; steps: number }>(caller.workspace.id, EPISODE, [
      run.id,
      asked.number,
    ]);
    if (episode) return episode;
    throw new Problem(404, 'episode-not-found', 'The run has no episode of that number.');
  }

  private async *lines(
    caller: Caller,
    { id, includeLocalOnly, from }: Asked,
    episodeId: string,
    sql: string,
    start: RowPosition | undefined,
  ): AsyncGenerator<Buffer> {
    const workspaceId = caller.workspace.id;
    for (let place = start; place;) {
      const stretches = await this.database.query<RowPosition & { lines: number }>(workspaceId, sql, [
        episodeId,
        place.seq,
        place.line,
      ]);
      const bySeq = new Map(stretches.map(({ seq }) => [seq, [] as typeof stretches]));
      for (const stretch of stretches) bySeq.get(stretch.seq)!.push(stretch);

      const survey = { session: id, seqs: [...bySeq.keys()], includeLocalOnly, from };
      for await (const page of this.rows.survey(caller, survey)) {
        for await (const opened of this.opener.open(workspaceId, page)) {
          const { segment, shown } = opened.item;
          const rows = [...scopedLines(opened)];
          for (const { line: first, lines } of bySeq.get(segment.seq)!)
            for (const { scope, line } of rows.slice(first, first + lines)) if (shown[scope]) yield line;
        }
      }
      const last = stretches[PAGE_STRETCHES - 1];
      place = last && { seq: last.seq, line: last.line + 1 };
    }
  }
}

function numbersIn(line: Buffer): { step: number | null; reward: number } {
  return JSON.parse(dataOf(line).toString()) as ReturnType<typeof numbersIn>;
}
