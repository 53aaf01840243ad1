import { Injectable } from '@nestjs/common';
import { Database, MINE, type Transaction } from '@weir/shared/platform/database';
import { redateSegments, SEGMENT_ENTRIES, SegmentReader } from '@weir/shared/store/tables';
import type { Workspace } from '@weir/shared/contracts/workspace';
import {
  type Day,
  doubtedJump,
  doubtedSetback,
  type Jump,
  JUMP_MS,
  KEPT_DAYS,
  withoutSetback,
  withReading,
} from './clock-trust';

interface Readings {
  days: Day[];
  /** The last reading that was not doubted, and each partition's last sequence number at that time. */
  trusted: number;
  heads: number[];
}

const MS = (time: string): string => `floor(extract(epoch FROM ${time}) * 1000)::float8`;
/** Before a workspace's first sweep, its rows tell when it was in use. */
const HISTORY = `
  WITH made AS (SELECT created_at AS at FROM tenancy.workspaces WHERE id = tenancy.tenant())
  SELECT ${MS('min(at)')} AS first, ${MS('max(at)')} AS last, (SELECT ${MS('at')} FROM made) AS made
  FROM (TABLE made UNION ALL SELECT appended_at FROM ${SEGMENT_ENTRIES} AS segments) AS used
  GROUP BY date_trunc('day', at) ORDER BY 1 DESC LIMIT ${2 * KEPT_DAYS}`;

/** The time that expiry goes by. Each sweep adds a reading of the clock. */
@Injectable()
export class TrustedClock {
  constructor(
    private readonly database: Database,
    private readonly segments: SegmentReader,
  ) {}

  /** Also corrects the dates that a wrong clock gave segments. With `isRight`, the user vouches for the clock. */
  async read(workspace: Workspace, clock: Date, isRight: boolean): Promise<{ now: Date; jump?: Jump }> {
    const heads = await this.segments.heads(workspace);
    const now = clock.getTime();
    return this.database.transaction(workspace.id, async (tx) => {
      const before = (await stored(tx, 'FOR UPDATE')) ?? (await fromHistory(tx));
      const days = withReading(isRight ? [] : withoutSetback(before.days, before.trusted, now), now);
      const forwards = doubtedJump(days);
      const jump = isRight ? undefined : (forwards ?? doubtedSetback(days, before.trusted));
      const earliest = jump ? before.trusted : Math.min(before.trusted, now);
      const wasAhead = isRight && now < before.trusted;
      await redateSegments(tx, workspace, wasAhead ? [] : before.heads, {
        early: { limit: wasAhead ? null : new Date(earliest - JUMP_MS), to: new Date(earliest) },
        late: { limit: jump ? null : new Date(now + JUMP_MS), to: clock },
      });
      const readings: Readings = jump ? { ...before, days } : { days, trusted: now, heads };
      await tx.query(
        `INSERT INTO capture.retention_clock (id, readings) VALUES (1, $1)
         ON CONFLICT (workspace_id, id) DO UPDATE SET readings = excluded.readings`,
        [readings],
      );
      return { now: new Date(forwards?.from ?? now), jump };
    });
  }

  /** The jump that a sweep would doubt now. */
  async doubt(workspace: Workspace, clock: Date): Promise<Jump | undefined> {
    const before = await this.database.transaction(workspace.id, (tx) => stored(tx));
    if (!before) return undefined;
    const now = clock.getTime();
    const days = withReading(withoutSetback(before.days, before.trusted, now), now);
    return doubtedJump(days) ?? doubtedSetback(days, before.trusted);
  }
}

async function stored(tx: Transaction, lock = ''): Promise<Readings | undefined> {
  const sql = `SELECT readings FROM capture.retention_clock WHERE ${MINE} ${lock}`;
  return (await tx.query<{ readings: Readings }>(sql))[0]?.readings;
}

async function fromHistory(tx: Transaction): Promise<Readings> {
  const used = await tx.query<{ first: number; last: number; made: number }>(HISTORY);
  const times = used.toReversed().flatMap(({ first, last }) => [first, last]);
  return { days: times.reduce(withReading, []), trusted: used[0]!.made, heads: [] };
}
