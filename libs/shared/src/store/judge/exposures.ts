import type { Subject } from '../../contracts/privacy';
import type { StoredLink } from '../segments';
import { identitySubjects, type Sessions } from './subject-list';
import { ERASED_CAUSE, type Ruling, UNKNOWN_CAUSE } from './ruling';
import { type Drawn, drawnByMessage, drawnBySession, inOrder, type TimelineStep } from '../sessions';
import { type Hold, AgentThread } from './agent-thread';

const MAIN = '';
const ERASED: Ruling = { class: 'ignore', reason: 'session-rule', cause: ERASED_CAUSE };
const OUTSIDE: Ruling = { class: 'full', outside: true };

export interface Verdicts {
  /** Undefined for a subject that is plainly allowed. */
  on(subject: Subject): Ruling | undefined;
  /** The rows would leave Weir, so a link to a session that is still awaited holds them back. */
  isForSink: boolean;
  /** The caller wants only some directories or sources. */
  isNarrowed: boolean;
}

interface Linked {
  thread: AgentThread;
  sessionKey: string;
  link: StoredLink;
  step: number;
  time: string;
  /** The link is a copy that was made in a directory outside the sink's scope. */
  isOutside: boolean;
}

/** Works out which private things each model has seen, from sessions' timelines and the current verdicts. */
export class Exposures {
  private readonly threads = new Map<string, Map<string, AgentThread>>();
  private readonly groups = new Map<string, Hold[]>();

  constructor(
    private readonly sessions: Sessions,
    private readonly verdicts: Verdicts,
  ) {
    const linked = [...sessions.timelines].flatMap((key) => this.walk(key));
    // Links can form cycles, as between an agent and its sub-agent. In time order, one round nearly always suffices.
    linked.sort((one, other) => (one.time < other.time ? -1 : one.time > other.time ? 1 : 0));
    for (let hasGrown = linked.length > 0; hasGrown;) {
      hasGrown = false;
      this.groups.clear();
      for (const { thread, sessionKey, link, step, time, isOutside } of linked) {
        for (const ruling of this.through(link, sessionKey, thread))
          hasGrown = thread.expose({ ruling, step, time }, isOutside) || hasGrown;
      }
    }
  }

  /** The rulings that hold back an agent's rows recorded after `step` steps. */
  holdsAt(sessionKey: string, agent = MAIN, step = 0): Ruling[] {
    return this.threads.get(sessionKey)?.get(agent)?.holdsAt(step) ?? [];
  }

  /** All that any of the session's agents has been exposed to. */
  ofSession(sessionKey: string): Ruling[] {
    return this.threadsOf(sessionKey).flatMap((thread) => thread.exposed().map(({ ruling }) => ruling));
  }

  /** The rulings that a session inherits through one of its links. */
  through(link: StoredLink, sessionKey: string, receiver?: AgentThread): Ruling[] {
    const { asOf, feature } = link;
    const { own, others } = this.drawnBy(link, sessionKey);
    const holds = this.holdsBehind(link, own, sessionKey, receiver);
    if (!holds && others.length === 0) return this.unknown(link);
    const rulings = (holds ?? [])
      .concat(others.length > 0 ? (this.holdsBehind(link, others, sessionKey, receiver) ?? []) : [])
      .filter(({ time }) => asOf === undefined || time <= asOf)
      .map(({ ruling }) => ruling);
    const taken = feature ? rulings.map((ruling) => ({ ...ruling, feature })) : rulings;
    // Another sender's session can hold the rows back, but cannot vouch for them.
    return holds ? taken : [...taken, ...this.unknown(link)];
  }

  private drawnBy({ message, session, isToPart }: StoredLink, ownKey: string): Drawn {
    const { byMessage, facts } = this.sessions;
    if (message !== undefined) return drawnByMessage(byMessage.get(message)!, ownKey, facts);
    if (session === undefined || isToPart) return { own: [session ?? ownKey], others: [] };
    return drawnBySession(session, facts.get(ownKey)?.part, facts);
  }

  /** Undefined if Weir has not read the session or agent that the link names. */
  private holdsBehind(
    link: StoredLink,
    keys: string[],
    ownKey: string,
    receiver: AgentThread | undefined,
  ): Hold[] | undefined {
    if (link.group !== undefined) return this.ofGroup(link.group);
    if (link.kind === 'copy' && (link.session ?? link.agent ?? link.message) === undefined) return undefined;
    // An agent can read its own transcript, but does not prompt itself.
    const threads = keys
      .flatMap((key) => this.sourcesOf(link, key, key === ownKey))
      .filter((one) => one !== receiver || link.kind === 'copy');
    if (threads.length === 0) return undefined;
    return threads.flatMap((thread) => {
      if (link.kind === 'copy') return thread.about();
      return link.kind === 'prompt' ? thread.passedOn(link.asOf) : thread.exposed();
    });
  }

  private sourcesOf({ kind, agent }: StoredLink, key: string, isOwn: boolean): AgentThread[] {
    const threads = this.threads.get(key);
    if (!threads) return [];
    if (kind === 'copy' && agent === undefined) return [...threads.values()];
    // Transcripts do not say which agent prompted a sub-agent, so take every agent that may have.
    if (kind === 'prompt' && isOwn)
      return [...threads].flatMap(([name, one]) => (name === MAIN || one.delegations.length > 0 ? one : []));
    return [threads.get(agent ?? MAIN) ?? []].flat();
  }

  /** A group only guesses at the sessions copied, so an erased member cannot drop rows, nor an unread one hold them. */
  private ofGroup(group: string): Hold[] | undefined {
    const members = this.sessions.byGroup.get(group);
    if (!members?.length) return undefined;
    if (!this.groups.has(group)) {
      const all = new AgentThread();
      for (const hold of members.flatMap((key) => this.threadsOf(key)).flatMap((thread) => thread.about())) {
        const { ruling } = hold;
        if (ruling.cause === ERASED_CAUSE) all.note({ ...hold, ruling: { ...ruling, class: 'local-only' } });
        else if (ruling.cause !== UNKNOWN_CAUSE) all.note(hold);
      }
      this.groups.set(group, all.about());
    }
    return this.groups.get(group);
  }

  private unknown({ ifUnknown, home = '' }: StoredLink): Ruling[] {
    const { isForSink, isNarrowed } = this.verdicts;
    if (ifUnknown === undefined) return [];
    const isAnythingPrivate =
      ifUnknown !== 'outside' && this.verdicts.on(`private:${home}`)?.class === 'local-only';
    if (isAnythingPrivate || (ifUnknown === 'awaited' && isForSink)) return [this.unread()];
    return isNarrowed ? [OUTSIDE] : [];
  }

  private unread(): Ruling {
    const outside = this.verdicts.isNarrowed || undefined;
    return { class: 'local-only', reason: 'unknown-session', cause: UNKNOWN_CAUSE, outside };
  }

  private threadsOf(sessionKey: string): AgentThread[] {
    return [...(this.threads.get(sessionKey)?.values() ?? [])];
  }

  /** Builds the session's threads from its own steps, and returns the links that those steps make. */
  private walk(sessionKey: string): Linked[] {
    const facts = this.sessions.facts.get(sessionKey);
    if (!facts) return [];
    const threads = new Map<string, AgentThread>();
    this.threads.set(sessionKey, threads);
    if (facts.erased === 'wholly') {
      const thread = new AgentThread();
      thread.expose({ ruling: ERASED, step: 0, time: facts.steps?.[0]?.time ?? '' });
      threads.set(MAIN, thread);
      return [];
    }
    const identity = identitySubjects(facts, this.sessions).flatMap(
      (subject) => this.verdicts.on(subject) ?? [],
    );
    const linked: Linked[] = [];
    for (const { step, place, time } of inOrder(facts.steps ?? [])) {
      let thread = threads.get(step.agent ?? MAIN);
      const isFirst = !thread;
      if (!thread) threads.set(step.agent ?? MAIN, (thread = new AgentThread()));
      // A step without a time takes the previous step's, the earliest that it can have.
      const when = { step: place, time: (thread.time = time ?? thread.time) };
      if (isFirst) for (const ruling of identity) thread.note({ ruling, ...when });
      for (const link of this.take(step, thread, when))
        linked.push({
          thread,
          sessionKey,
          link,
          ...when,
          isOutside: link.kind === 'copy' && thread.isOutside,
        });
    }
    if (facts.partlyRead?.length) {
      if (threads.size === 0) threads.set(MAIN, new AgentThread());
      // Placed after all the session's own rows, so it holds only rows that retell the session or draw on it.
      for (const thread of threads.values())
        thread.expose({ ruling: this.unread(), step: Infinity, time: thread.time });
    }
    return linked;
  }

  private take(step: TimelineStep, thread: AgentThread, when: Omit<Hold, 'ruling'>): StoredLink[] {
    if (step.delegates) thread.delegations.push(when);
    if (step.erasedCwd)
      thread.moveTo({ ruling: ERASED, ...when }, when, step.continuesTurn, step.erasedCwd === 'open');
    else if (step.cwd !== undefined) {
      const ruling = step.cwd === null ? undefined : this.verdicts.on(`cwd:${step.cwd}`);
      thread.moveTo(ruling && { ruling, ...when }, when, step.continuesTurn);
    }
    const shown = step.shown?.flatMap((subject) => this.verdicts.on(subject) ?? []) ?? [];
    for (const ruling of step.erasedShown ? [...shown, ERASED] : shown) thread.show({ ruling, ...when });
    // A copy made in a private directory exposes nothing, just as a file read there does not.
    return step.links?.filter(({ kind }) => kind !== 'copy' || !thread.isInPrivate) ?? [];
  }
}
