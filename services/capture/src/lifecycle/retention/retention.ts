import { Injectable } from '@nestjs/common';
import type { ClockDoubt, Gap, InputOf, ReplyOf, RetentionWarning } from '@weir/shared/contracts/api';
import { CONTROLS } from '@weir/shared/contracts/controls';
import { Database, NO_WORKSPACE } from '@weir/shared/platform/database';
import { Problem } from '@weir/shared/contracts/problems';
import { IndexCache } from '@weir/shared/store/catalog';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { Upgrades } from '../upgrade/upgrades';
import type { Jump } from './clock-trust';
import { LimitStore } from './limit-store';
import { type Limit, secondsAfter } from './limits';
import { RowExpiry } from './row-expiry';
import { RunExpiry } from './run-expiry';
import { recentlyExpired, sumGaps, type Sweep } from './sweep';
import { Sweepers } from './sweepers';
import { TrustedClock } from './trusted-clock';

const SWEEP_EVERY_SECONDS = 600;
/** Longer than a long weekend. A shorter jump is doubted too, but matters only to a firm limit. */
const NOTABLE_JUMP_MS = 4 * 86_400_000;

type Finite = Limit & { seconds: number };

const hasEnd = (limit: Limit): limit is Finite => limit.seconds !== null;
const isGlobal = (limit: Limit): boolean => CONTROLS[limit.class].ownership === 'global_immutable_content';

/** Applies the expiries in the registry of controls. It reads no clock: the time is passed in. */
@Injectable()
export class Retention {
  constructor(
    private readonly database: Database,
    private readonly limits: LimitStore,
    private readonly sweepers: Sweepers,
    private readonly rows: RowExpiry,
    private readonly runs: RunExpiry,
    private readonly indexCache: IndexCache,
    private readonly clock: TrustedClock,
    private readonly upgrades: Upgrades,
  ) {}

  /** A class that fails holds up no other. The first failure is thrown at the end. */
  async sweep(
    workspace: Workspace,
    clock: Date,
    { ifDue, trustClock }: InputOf<'applyRetention'>,
  ): Promise<ReplyOf<'applyRetention'>> {
    const limits = (await this.limits.load(workspace)).filter(hasEnd);
    const expired: Record<string, number> = {};
    const gaps: Gap[] = [];
    const kept = new Map<string, number>();
    const failures: unknown[] = [];
    const due = ifDue && !trustClock ? await this.takeDue(workspace, limits, clock) : limits;
    if (due.length === 0) return { expired, gaps };
    const { now, jump } = await this.clock.read(workspace, clock, trustClock);
    for (const limit of due) {
      try {
        for await (const some of this.sweepers[limit.class](sweepOf(workspace, limit, now))) {
          for (const sink of some.keptFor ?? []) kept.set(sink, (kept.get(sink) ?? 0) + 1);
          if (some.count === 0) continue;
          this.indexCache.forget(workspace.id);
          expired[limit.class] = (expired[limit.class] ?? 0) + some.count;
          gaps.push(...(some.gaps ?? []));
        }
      } catch (error) {
        failures.push(error);
      }
    }
    if (Object.keys(expired).length > 0) await this.upgrades.resume(workspace);
    if (failures.length > 0) throw failures[0];
    return {
      expired,
      gaps: sumGaps(gaps),
      kept: kept.size > 0 ? Array.from(kept, ([sink, runs]) => ({ sink, runs })) : undefined,
      clock: doubtOf(jump, limits),
    };
  }

  async show(workspace: Workspace, now: Date): Promise<ReplyOf<'showRetention'>> {
    const limits = await this.limits.load(workspace);
    const firm = limits.filter(hasEnd).filter((limit) => limit.firm);
    const removed = await this.database.transaction(workspace.id, recentlyExpired);
    const known = {
      limits,
      removed: removed.length > 0 ? removed : undefined,
      clock: doubtOf(await this.clock.doubt(workspace, now), limits),
    };
    try {
      return {
        ...known,
        warnings: (await Promise.all(firm.map((limit) => this.warnings(workspace, limit, now)))).flat(),
      };
    } catch (error) {
      if (error instanceof Problem && error.status === 503) return { ...known, warnings: null };
      throw error;
    }
  }

  /** Warns of undelivered rows that are half-way to their limit, which leaves as long again to act. */
  private async warnings(workspace: Workspace, limit: Finite, now: Date): Promise<RetentionWarning[]> {
    const halfWay = sweepOf(workspace, { ...limit, seconds: limit.seconds / 2 }, now);
    const unpassed = await (limit.class === 'rows' ? this.rows : this.runs).unpassed(halfWay);
    unpassed.sort((one, other) => one.since.getTime() - other.since.getTime());
    return sumGaps(unpassed).map((gap) => {
      const { since } = unpassed.find(({ sink }) => sink === gap.sink)!;
      return { ...gap, class: limit.class, expiresAt: secondsAfter(since, limit.seconds).toISOString() };
    });
  }

  /** The limits that are due, marked as swept so that other replicas and repeated commands skip them. */
  private async takeDue(workspace: Workspace, limits: Finite[], now: Date): Promise<Finite[]> {
    const own = limits.filter((limit) => !isGlobal(limit));
    const due = await this.mark(workspace.id, own, now);
    return due.length === 0 ? [] : [...due, ...(await this.mark(NO_WORKSPACE, limits.filter(isGlobal), now))];
  }

  private async mark(workspaceId: string, limits: Finite[], now: Date): Promise<Finite[]> {
    // A clock that was set back must not put the next sweep off.
    const marked = await this.database.query<{ class: string }>(
      workspaceId,
      `INSERT INTO capture.retention_sweeps (class, swept_at)
       SELECT class, $1 FROM unnest($2::text[], $3::int[]) AS wanted (class, seconds)
       WHERE NOT EXISTS (
         SELECT FROM capture.retention_sweeps WHERE workspace_id = tenancy.tenant() AND class = wanted.class
           AND abs(extract(epoch FROM $1::timestamptz - swept_at)) < seconds)
       ON CONFLICT (workspace_id, class) DO UPDATE SET swept_at = $1 RETURNING class`,
      [
        now,
        limits.map((limit) => limit.class),
        limits.map(({ firm, seconds }) => Math.min(SWEEP_EVERY_SECONDS, firm ? seconds : Infinity)),
      ],
    );
    return limits.filter((limit) => marked.some((one) => one.class === limit.class));
  }
}

function doubtOf(jump: Jump | undefined, limits: Limit[]): ClockDoubt | undefined {
  const hasFirmLimit = limits.some((limit) => limit.firm && hasEnd(limit));
  if (!jump || (Math.abs(jump.to - jump.from) < NOTABLE_JUMP_MS && !hasFirmLimit)) return undefined;
  return { ...jump, from: new Date(jump.from).toISOString(), to: new Date(jump.to).toISOString() };
}

function sweepOf(workspace: Workspace, { seconds, firm }: Finite, now: Date): Sweep {
  return { workspace, now, cutoff: secondsAfter(now, -seconds), isFirm: firm };
}
