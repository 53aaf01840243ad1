import type { Subject } from '@weir/shared/contracts/privacy';
import type { TimelineStep } from '@weir/shared/store/sessions';
import type { StoredLink } from '@weir/shared/store/segments';
import type { Draft } from '../../rows/drafts/draft';
import type { Move } from '../../rows/drafts/scope-list';

/** One agent's state after the steps so far. */
class AgentSoFar {
  /** Undefined before the first step, and if an erasure has removed the directory. */
  cwd: string | null | undefined;
  turn = new Set<string | null | undefined>();
  delegates = false;
  readonly shownByCwd = new Map<string | null | undefined, Set<Subject>>();
  readonly standing: StoredLink[] = [];
}

/** `new`: some of a scope's rows are new. `again`: all were seen before. Other scopes add nothing to the timeline. */
export type ScopeArrival = 'new' | 'again';

/** Adds steps to a session's timeline for those of its drafts' moves that it does not have yet. */
export class GrowingTimeline {
  readonly added: TimelineStep[] = [];
  private readonly agents = new Map<string | undefined, AgentSoFar>();
  private readonly links = new Set<string>();

  constructor(private readonly known: TimelineStep[] = []) {
    for (const step of known) if (step.belongsAt === undefined) this.follow(step);
  }

  /** Adds links for the main agent that no row states. */
  link(all: StoredLink[]): void {
    const links = all.filter((link) => !this.links.has(nameOf(link)));
    if (links.length === 0) return;
    this.added.push({ links });
    this.follow({ links });
  }

  /** Adds the draft's steps, and sets `step` on each of its scopes. */
  take(
    { index: { scopes }, moves }: Pick<Draft, 'index' | 'moves'>,
    arrivalOf: (scope: number) => ScopeArrival | undefined,
  ): void {
    let named: Set<string> | undefined;
    // A draft notes a path only where it is first shown. If that row was erased, a new row may still show the path.
    const repeatedOf = ({ agent, time, cwd, hasTurns, shown }: Move): TimelineStep | undefined => {
      named ??= new Set(
        scopes.flatMap(({ cwd, paths = [] }, at) =>
          arrivalOf(at) === 'new' ? paths.map((path) => `${cwd}\n${path}`) : [],
        ),
      );
      const repeated = shown?.filter((path) => named!.has(`${cwd}\n${path}`));
      return repeated?.length
        ? this.newsIn({ agent, time, cwd, hasTurns, shown: repeated }, 'again')
        : undefined;
    };
    scopes.forEach((scope, place) => {
      const move = moves.byScope.get(place);
      const arrival = move && arrivalOf(place);
      const step = move && (arrival ? this.newsIn(move, arrival) : repeatedOf(move));
      if (step) {
        this.added.push(step);
        this.follow(step);
      }
      // A side file that arrives late keeps the step of its tool result.
      if (scope.resultSeq === undefined) scope.step = this.known.length + this.added.length || undefined;
      else if (scope.paths && arrivalOf(place) === 'new')
        this.added.push({ agent: scope.agent, shown: scope.paths, belongsAt: scope.step ?? 1 });
    });
    for (const [early, place] of moves.beside) scopes[early]!.step = scopes[place]!.step;
  }

  private newsIn(move: Move, arrival: ScopeArrival): TimelineStep | undefined {
    const { cwd, time, hasTurns, continuesTurn, isPrompt } = move;
    const agent = this.agentOf(move.agent);
    const seen = agent.shownByCwd.get(cwd);
    // The result of a `cd` names the directory that it left. That does not count as being shown the directory.
    const isOfTurn = (path: Subject): boolean =>
      continuesTurn === true && path.startsWith('touched:') && agent.turn.has(path.slice('touched:'.length));
    const shown = move.shown?.filter((path) => !seen?.has(path) && !isOfTurn(path)) ?? [];
    const standing = isPrompt
      ? agent.standing.map((link) => ({ ...link, isStanding: undefined, asOf: time }))
      : [];
    // Some sub-agents' files begin with a reply, to a prompt that was not written down.
    const isUnprompted =
      move.agent !== undefined && time !== undefined && agent.shownByCwd.size === 0 && !move.links;
    const first: StoredLink[] = isUnprompted ? [{ kind: 'prompt', asOf: time }] : [];
    const links = [...(move.links ?? first), ...standing].filter(
      (link) => !this.links.has(nameOf(link, move.agent)),
    );
    const delegates = (move.delegates && (arrival === 'new' || !agent.delegates)) || undefined;

    const isElsewhere = cwd !== agent.cwd;
    const endsTurn = !continuesTurn && agent.turn.size > 1;
    // In a client without turns, the cwd matters only for the sub-agents that the agent prompts.
    const hasMoved = (hasTurns || isPrompt) && arrival === 'new' ? isElsewhere || endsTurn : !seen;
    if (!hasMoved && !delegates && shown.length + links.length === 0) return undefined;
    // A line that is read again must not end the turn that the session is in now.
    const place =
      isElsewhere || endsTurn
        ? { cwd, continuesTurn: arrival === 'new' ? continuesTurn : hasTurns || undefined }
        : {};
    return {
      agent: move.agent,
      time,
      ...place,
      shown: shown.length > 0 ? shown : undefined,
      links: links.length > 0 ? links : undefined,
      delegates,
    };
  }

  private follow({
    agent: name,
    cwd,
    continuesTurn,
    erasedCwd,
    shown,
    links,
    delegates,
  }: TimelineStep): void {
    const agent = this.agentOf(name);
    if (cwd !== undefined || erasedCwd) {
      agent.cwd = cwd;
      agent.turn = (continuesTurn ? agent.turn : new Set<AgentSoFar['cwd']>()).add(cwd);
    }
    let seen = agent.shownByCwd.get(agent.cwd);
    if (!seen) agent.shownByCwd.set(agent.cwd, (seen = new Set()));
    if (shown) for (const path of shown) seen.add(path);
    if (delegates) agent.delegates = true;
    for (const link of links ?? []) {
      this.links.add(nameOf(link, name));
      if (link.isStanding) agent.standing.push(link);
    }
  }

  private agentOf(name: string | undefined): AgentSoFar {
    const agent = this.agents.get(name) ?? new AgentSoFar();
    this.agents.set(name, agent);
    return agent;
  }
}

/** Identifies a link. A fork's time is left out, because later rows name the same origin again. */
function nameOf(
  { kind, session, agent, group, message, ifUnknown, asOf }: StoredLink,
  receiver?: string,
): string {
  return JSON.stringify([receiver, kind, session, agent, group, message, ifUnknown, kind === 'fork' || asOf]);
}
