import type { LineContext, Link } from '@weir/agents/context';
import type { Subject } from '@weir/shared/contracts/privacy';
import type { TimelineStep } from '@weir/shared/store/sessions';
import { lookupKey } from '@weir/shared/platform/sealing';
import type { Scope, SegmentIndex, StoredLink } from '@weir/shared/store/segments';
import type { Row } from './row';
import { groupsAt, shownBy } from './row-context';

export type ScopedRow = Pick<Row, 'scope' | 'context' | 'origins' | 'time'>;

/** What the first row of a scope did. The session's timeline takes of it what is news. */
export interface Move extends Omit<TimelineStep, 'cwd' | 'erasedCwd' | 'erasedShown'> {
  cwd: string | null;
  isPrompt?: boolean;
  /** Its client tells where turns begin. */
  hasTurns?: boolean;
}

/** What a draft's rows add to their session's timeline. */
export interface Moves {
  /** By the place of the scope. */
  byScope: Map<number, Move>;
  /** Scopes of rows that were written early, each with the scope of the row that they belong beside. */
  beside: Map<number, number>;
  groups: string[];
  forkedAt: string[];
}

/** One agent's rows so far. */
class AgentRows {
  cwd: string | null | undefined;
  /** A prompt has come since the cwd last changed, so another ends no other directory's turn. */
  isTurnPlain = false;
  readonly shownByCwd = new Map<string | null, Set<Subject>>();
  /** Since the latest move: by the directory of a scope that is nothing more, and by the JSON of any other. */
  plain: Map<string, number> | undefined;
  other: Map<string, number> | undefined;
  /** The place of its latest call's scope, which its result may share. */
  call = -1;
}

/**
 * Gives each of a draft's rows its place among the draft's scopes. Rows before and after a move never share one,
 * since the move may turn out to have exposed their session.
 */
export class ScopeList {
  private readonly byScope = new Map<number, Move>();
  private readonly beside = new Map<number, number>();
  private readonly groups = new Set<string>();
  private readonly forkedAt: string[] = [];
  private readonly agents = new Map<string | undefined, AgentRows>();
  private readonly origins = new Set<string>();
  private readonly calls = new Set<string>();
  /** By the id of the call that each waits for. */
  private readonly early = new Map<string, { place: number; retells: Scope['retells'] }>();

  constructor(private readonly index: SegmentIndex) {}

  placeOf(row: ScopedRow): number {
    const { context } = row;
    let agent = this.agents.get(context?.agent);
    if (!agent) this.agents.set(context?.agent, (agent = new AgentRows()));
    if (!context) return this.sharedPlace(row.scope, agent);

    const copies = this.copiesOf(row, context);
    const scope =
      copies || context.agent !== undefined ? { ...row.scope, agent: context.agent, copies } : row.scope;
    if (context.forkedAt !== undefined) this.forkedAt.push(context.forkedAt);
    if (context.groups) for (const group of context.groups) this.groups.add(group);
    if (context.aheadOf !== undefined && !this.calls.has(context.aheadOf))
      return this.earlyPlace(scope, context.aheadOf);
    const move = this.moveOf(row, context, agent);
    if (move) agent.plain = agent.other = undefined;
    const { scopes } = this.index;
    let place: number;
    const followsCall = agent.call === scopes.length - 1 && !this.byScope.has(agent.call);
    if (
      followsCall &&
      context.shows &&
      !context.isPrompt &&
      !move?.links &&
      isOfSamePlaces(scope, scopes[agent.call])
    ) {
      // A result that is about just what its call was shares that one's class, whatever it exposes.
      place = agent.call;
    } else if (context.calls && scope.paths) place = agent.call = scopes.push({ ...scope }) - 1;
    else place = this.sharedPlace(scope, agent);
    if (move) this.byScope.set(place, move);
    if (context.calls) for (const call of context.calls) this.called(call, place);
    return place;
  }

  moves(): Moves {
    const { byScope, beside, forkedAt } = this;
    return { byScope, beside, forkedAt, groups: Array.from(this.groups, (group) => this.groupKey(group)) };
  }

  private sharedPlace(scope: Scope, agent: AgentRows): number {
    const isPlain =
      scope.cwd !== null && !scope.paths && !scope.retells && !scope.copies && scope.summarises === undefined;
    const places = isPlain
      ? (agent.plain ??= new Map<string, number>())
      : (agent.other ??= new Map<string, number>());
    const name = isPlain ? scope.cwd! : JSON.stringify(scope);
    let place = places.get(name);
    if (place === undefined) {
      place = this.index.scopes.push({ ...scope }) - 1;
      places.set(name, place);
    }
    return place;
  }

  /** Until its call comes, it may follow anything in its session. */
  private earlyPlace(scope: Scope, call: string): number {
    const place = this.index.scopes.push({ ...scope, retells: true }) - 1;
    this.early.set(call, { place, retells: scope.retells });
    return place;
  }

  private called(call: string, place: number): void {
    this.calls.add(call);
    const early = this.early.get(call);
    if (!early) return;
    this.early.delete(call);
    const [scope, { cwd, paths = [], retells }] = [
      this.index.scopes[early.place]!,
      this.index.scopes[place]!,
    ];
    const elsewhere: Subject[] = cwd === null || cwd === scope.cwd ? [] : [`cwd:${cwd}`];
    scope.paths = [...new Set([...(scope.paths ?? []), ...elsewhere, ...paths])];
    scope.retells = early.retells ?? retells;
    this.beside.set(early.place, place);
  }

  private moveOf(row: ScopedRow, context: LineContext, agent: AgentRows): Move | undefined {
    const { cwd } = row.scope;
    const { isPrompt, continuesTurn, delegates } = context;
    const hasTurns = continuesTurn !== undefined;
    let seen = agent.shownByCwd.get(cwd);
    if (!seen) for (const group of groupsAt(this.index.source, cwd)) this.groups.add(group);
    const hasMoved = hasTurns ? cwd !== agent.cwd : !seen;
    const opensTurn = isPrompt && (!hasTurns || !agent.isTurnPlain);
    // The timeline passes over a turn's own directories, which count again in the next.
    if (!seen || (hasTurns && opensTurn)) agent.shownByCwd.set(cwd, (seen = new Set()));
    agent.cwd = cwd;
    agent.isTurnPlain = isPrompt === true || (agent.isTurnPlain && !hasMoved);

    const shown = shownBy(row.scope, context)?.filter((path) => !seen.has(path) && seen.add(path));
    const links = this.linksOf(row, context);
    if (!hasMoved && !opensTurn && !delegates && !shown?.length && !links) return undefined;
    const time = row.time ?? undefined;
    return {
      agent: context.agent,
      time,
      cwd,
      shown,
      links,
      delegates: delegates || undefined,
      isPrompt,
      hasTurns,
      continuesTurn: continuesTurn || undefined,
    };
  }

  private linksOf({ origins, time }: ScopedRow, { links }: LineContext): StoredLink[] | undefined {
    if (!links && !origins) return undefined;
    const forks = (origins ?? [])
      .filter((session) => !this.origins.has(session) && this.origins.add(session))
      .map((session): Link => ({ kind: 'fork', session }));
    return this.stored([...(links ?? []), ...forks], time);
  }

  private copiesOf({ time }: ScopedRow, { links, names }: LineContext): StoredLink[] | undefined {
    if (!links && !names) return undefined;
    return this.stored([...(links ?? []).filter(({ kind }) => kind === 'copy'), ...(names ?? [])], time);
  }

  private stored(links: Link[], time: string | null): StoredLink[] | undefined {
    const distinct = new Map(links.map((link) => [JSON.stringify(link), link]));
    if (distinct.size === 0) return undefined;
    return Array.from(distinct.values(), ({ session, group, ...link }) => ({
      ...link,
      session: session === undefined ? undefined : lookupKey(session),
      group: group === undefined ? undefined : this.groupKey(group),
      asOf: time ?? undefined,
    }));
  }

  /** A client copies only from its own user's sessions. */
  private groupKey(group: string): string {
    return lookupKey(`${this.index.actor}\n${group}`);
  }
}

function isOfSamePlaces(one: Scope, other: Scope | undefined): boolean {
  const { cwd, paths } = one;
  if (!paths || cwd !== other?.cwd || paths.length !== other.paths?.length) return false;
  const hasMore = ({ retells, summarises, copies }: Scope): unknown => retells ?? summarises ?? copies;
  return !hasMore(one) && !hasMore(other) && paths.every((path, at) => path === other.paths![at]);
}
