import { FULL, IGNORE, LOCAL_ONLY, type Places, type Verdicts } from './model-places.fixture';

/** One model with a context of its own: a session's main agent, or a sub-agent. */
export interface ModelAgent {
  source: string;
  /** Its session, and all that it descends from. */
  lineage: string[];
  /** It can change its directory within a turn. */
  movesInTurn: boolean;
}

/** What a row is about, as the test that wrote it knows. Paths are real ones, under the desk. */
export interface ModelRow {
  /** Its place among all the rows, in the order in which they were written. */
  at: number;
  /** Some rows have no place for one. */
  mark?: string;
  agent: ModelAgent;
  cwd: string;
  touched?: string[];
  searched?: string[];
  /** It brings those, and what it copies, before the model. */
  shows?: boolean;
  /** The directory that a `cd` has left. */
  left?: string;
  /** A person typed it. */
  isPrompt?: boolean;
  retells?: boolean;
  /** It is the message by which summaries name its session. */
  hasId?: boolean;
  /** The session that it summarises. */
  summarises?: string;
  forks?: ModelAgent;
  promptedBy?: ModelAgent;
  /** A sub-agent whose report it is, or a session that it points at. */
  copies?: ModelAgent;
}

/** The strictest classes that one agent has met so far. */
interface Context {
  /** What it was shown in open directories, or began with. */
  seen: number;
  /** Where its turn has been. */
  turn: number;
  /** A directory of the turn that has since been erased. */
  erasedCwd?: string;
  /** Where it has worked, and what it was shown anywhere. */
  about: number;
}

/** What is known for good of a row that an erasure took. */
interface Erased {
  cwd: number;
  exposed: boolean;
  wasOpen: boolean;
}

const strictest = (classes: number[]) => Math.max(FULL, ...classes);
const held = (name: number) => Math.min(name, LOCAL_ONLY);
const sessionOf = ({ agent }: ModelRow) => agent.lineage[0];

/**
 * What the privacy rules say of each row that Weir has read. It shares no code with Weir, and knows nothing of files,
 * segments or restarts. A cautious one adds where Weir is stricter than the rules ask, so Weir must lie between the two.
 */
export class Model {
  /** Recorded or not, in the order in which they were written. */
  private readonly rows: ModelRow[] = [];
  private readonly recorded = new Set<ModelRow>();
  private readonly erased = new Map<ModelRow, Erased>();
  private readonly knownSessions = new Set<string>();
  private readonly erasedSessions = new Set<string>();
  private readonly partlyErased = new Set<string>();

  constructor(
    private readonly places: Places,
    private readonly isCautious: boolean,
  ) {}

  read(rows: ModelRow[]) {
    this.rows.push(...rows);
    // Nothing is kept of an erased session's later rows, not even the ids by which a summary names them.
    for (const row of rows)
      if (row.hasId && this.ofErased(row.agent) === FULL) this.knownSessions.add(sessionOf(row));
    this.rows.sort((one, other) => one.at - other.at);
    const classes = this.classes(this.places);
    for (const row of rows) if (classes.get(row) !== IGNORE) this.recorded.add(row);
  }

  /** The marks of the recorded rows that are of this class at most, by each of these verdicts. */
  marks(most: number, ...verdicts: Verdicts[]) {
    const classes = [this.places, ...verdicts].map((one) => this.classes(one));
    const rows = [...this.recorded].filter((row) => classes.every((of) => of.get(row) <= most));
    return rows.flatMap(({ mark }) => mark ?? []);
  }

  erase(kind: 'directory' | 'session', target: string) {
    const alone = this.places.erasing(kind, target);
    const classes = this.classes(alone, true);
    const covered = this.rows.filter((row) => classes.get(row) === IGNORE);
    for (const row of covered) {
      this.recorded.delete(row);
      // A session that only summarised an erased one has lost nothing that its own titles retell.
      if (kind === 'directory' || this.isCautious) this.partlyErased.add(sessionOf(row));
    }
    if (kind === 'session') this.erasedSessions.add(target);
    // Weir forgets the places of the ignored rows of those sessions too, and must then assume the worst of them.
    const isForgotten = (row: ModelRow) => this.partlyErased.has(sessionOf(row)) && !this.recorded.has(row);
    for (const row of this.rows.filter(isForgotten)) {
      const isInErased = alone.cwd(row.cwd) === IGNORE;
      const shown = (verdicts: Verdicts) => (row.shows ? this.ofPaths(row, verdicts) : FULL);
      const wasOpen = this.places.cwd(row.cwd) === FULL;
      // To work in an erased directory is like working in a private one, but erasing loosens nothing.
      const exposed = this.isCautious
        ? row.shows && !(isInErased && this.showsOnlyOwn(row, alone)) && this.pathsOf(row).length > 0
        : isInErased
          ? shown(this.places) > FULL
          : shown(alone) === IGNORE;
      const before = this.erased.get(row);
      this.erased.set(row, {
        cwd: isInErased || this.isCautious ? IGNORE : (before?.cwd ?? FULL),
        exposed: before?.exposed || exposed,
        wasOpen: this.isCautious ? wasOpen || before?.wasOpen : wasOpen && before?.wasOpen !== false,
      });
    }
  }

  /** For an erasure, which `isAlone`, no earlier one counts. */
  private classes(verdicts: Verdicts, isAlone = false) {
    const contexts = new Map<ModelAgent, Context>();
    const contextOf = (agent?: ModelAgent) =>
      contexts.get(agent) ?? contexts.set(agent, { seen: FULL, turn: FULL, about: FULL }).get(agent);
    const classes = new Map<ModelRow, number>();
    const wholes = new Map<string, number>();

    for (const row of this.rows) {
      const context = contextOf(row.agent);
      const erased = isAlone ? undefined : this.erased.get(row);
      const identity = Math.max(this.ofAgent(row.agent, verdicts), isAlone ? FULL : this.ofErased(row.agent));
      const here = verdicts.cwd(row.cwd);
      const paths = this.ofPaths(row, verdicts);
      const source = contextOf(row.copies);
      // Weir gives a copy the class of what its source had seen, and not just `local-only`.
      const copied = Math.max(source.about, this.isCautious ? source.seen : held(source.seen));
      const [origin, prompter] = [contextOf(row.forks), contextOf(row.promptedBy)];

      if (row.isPrompt || !row.agent.movesInTurn) [context.turn, context.erasedCwd] = [FULL, undefined];
      if (erased?.cwd === IGNORE) context.erasedCwd = row.cwd;
      // New work in an erased directory starts afresh, unless Weir is cautious.
      const hasLeftErased = context.erasedCwd && (this.isCautious || context.erasedCwd !== row.cwd);
      context.turn = Math.max(context.turn, here, hasLeftErased ? IGNORE : FULL);
      const shown = row.shows ? Math.max(paths, copied, erased?.exposed ? IGNORE : FULL) : FULL;
      const exposes = this.isCautious
        ? here === FULL || erased?.wasOpen
        : here === FULL && this.isStillOpen(erased);
      context.seen = Math.max(
        context.seen,
        origin.seen,
        prompter.seen,
        prompter.turn,
        prompter.erasedCwd ? IGNORE : FULL,
        exposes ? shown : FULL,
      );
      context.about = Math.max(context.about, identity, here, erased?.cwd ?? FULL, shown);

      const own = Math.max(identity, here, paths, row.left ? verdicts.touched(row.left) : FULL);
      const all = Math.max(own, copied, held(context.seen));
      classes.set(row, Math.max(all, held(context.turn)));
      const whole = Math.max(own, held(all), this.isCautious ? this.ofCopiedSession(row, verdicts) : FULL);
      wholes.set(sessionOf(row), Math.max(wholes.get(sessionOf(row)) ?? FULL, whole));
    }

    const ofWhole = (session: string) =>
      !isAlone && this.partlyErased.has(session) ? IGNORE : wholes.get(session);
    for (const row of this.rows.filter(({ retells }) => retells)) {
      const { summarises } = row;
      const other = !summarises
        ? FULL
        : this.knownSessions.has(summarises)
          ? ofWhole(summarises)
          : LOCAL_ONLY;
      classes.set(row, Math.max(classes.get(row), ofWhole(sessionOf(row)), other));
    }
    return classes;
  }

  /** A directory whose name has gone keeps the class that it had then. */
  private isStillOpen(erased: Erased | undefined) {
    return !erased || (erased.wasOpen && (erased.cwd === FULL || erased.exposed));
  }

  private showsOnlyOwn(row: ModelRow, alone: Verdicts) {
    const isOwn = (path: string) => alone.touched(path) === IGNORE;
    return this.pathsOf(row).every(isOwn) && this.ofPaths(row, this.places) === FULL;
  }

  /** Weir judges a title by all that a copied session is about, also by what it did after the copy was made. */
  private ofCopiedSession({ copies }: ModelRow, verdicts: Verdicts) {
    const rows = this.rows.filter((row) => sessionOf(row) === copies?.lineage[0]);
    return strictest(rows.flatMap((row) => [verdicts.cwd(row.cwd), this.ofPaths(row, verdicts)]));
  }

  /** A session's origin is known only once the line that names it has been read. */
  private lineageOf({ lineage }: ModelAgent) {
    const isNamed = (session: string) =>
      this.rows.some(
        (row) =>
          sessionOf(row) === session && ((row.forks ?? row.promptedBy)?.lineage[0] ?? session) !== session,
      );
    return lineage.slice(0, lineage.findIndex((session) => !isNamed(session)) + 1);
  }

  private ofErased(agent: ModelAgent) {
    return this.lineageOf(agent).some((session) => this.erasedSessions.has(session)) ? IGNORE : FULL;
  }

  private ofAgent(agent: ModelAgent, verdicts: Verdicts) {
    return strictest([
      verdicts.named('source', agent.source),
      ...this.lineageOf(agent).map((one) => verdicts.named('session', one)),
    ]);
  }

  private ofPaths({ touched = [], searched = [] }: ModelRow, verdicts: Verdicts) {
    return strictest([
      ...touched.map((path) => verdicts.touched(path)),
      ...searched.map((path) => verdicts.searched(path)),
    ]);
  }

  private pathsOf({ touched = [], searched = [] }: ModelRow) {
    return [...touched, ...searched];
  }
}
