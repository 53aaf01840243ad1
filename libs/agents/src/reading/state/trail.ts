import { asText, NONE } from '../../json';
import { isAbsolutePath } from '../../parse-path';
import type { LineFacts, ReaderContext } from '../reader';
import { touchShown } from '../output/touch-shown';
import { rootedPath, withoutParents } from '../paths/absolute-path';
import { EnclosingTrees } from '../paths/enclosing-trees';
import { type Call, MAX_PATH_CHARS, Places, type Reach } from '../paths/places';
import { CallLedger, type SavedCalls, sizeInChars } from './call-ledger';

/** Stored with every commit: a change to this shape needs a new version, and a way to read the old one. */
export interface SavedTrail {
  /** Version 1 had no `unseen`, and each call was only a `Reach`. */
  version: 1 | 2;
  session?: string;
  origins?: readonly string[];
  cwd?: string;
  doubt?: Reach;
  unseen?: Call;
  calls: SavedCalls;
}

/** The id under which calls in rejected lines are kept. Any result without a known call may belong to them. */
const DAMAGED_CALLS = '?';

const MAX_ID_CHARS = 1024;
const MAX_ORIGINS = 64;
const MAX_DOUBT_CHARS = 8192;
const MAX_CARRIED_CHARS = 65_536;

function sessionId(id: unknown): string | undefined {
  return asText(id)?.slice(0, MAX_ID_CHARS);
}

/** The sessions among `ids` that are not the line's own. */
export function originsAmong(ids: readonly unknown[], own: unknown): string[] | undefined {
  const origins = new Set(ids.flatMap((id) => sessionId(id) ?? []).filter((id) => id !== sessionId(own)));
  return origins.size > 0 ? [...origins] : undefined;
}

export interface Report {
  /** The sub-agent's or its thread's id. */
  agent: string;
  text: string;
  /** The sub-agent's places, if the parent's own lines gave them. */
  told?: Reach;
}

/** The state that every client's reader carries from line to line: the session, the cwd and the open calls. */
export class Trail {
  readonly calls: CallLedger;
  session: string | undefined;
  cwd: string | undefined;
  /** Directories that the current line counts as searching, besides those that it names. */
  alsoSearched: readonly string[] = NONE;
  private origins: readonly string[] | undefined;
  /** Where a rejected line may have moved the session. Applies until the cwd is next stated. */
  private doubt: Reach | undefined;
  /** The places of a result that was rejected, until a later line has carried them. */
  private unseen: Call | undefined;
  private isReportUnknown = false;
  private found: Places | undefined;
  private named: Places | undefined;

  constructor(
    readonly context: ReaderContext,
    saved: SavedTrail | undefined,
  ) {
    if (saved && saved.version !== 1 && saved.version !== 2) {
      throw new Error(
        'A newer Weir saved its place in this transcript. Upgrade Weir to carry on reading it.',
      );
    }
    this.calls = new CallLedger(saved?.calls);
    this.session = saved?.session;
    this.origins = saved?.origins;
    this.cwd = saved?.cwd;
    this.doubt = saved?.doubt;
    this.unseen = saved?.unseen;
  }

  /** The places of the line being read. Made on first use, since most lines have none. */
  get line(): Places {
    return (this.found ??= this.newPlaces());
  }

  /** The places that the line only mentions. No other line inherits them. */
  get spelt(): Places {
    return (this.named ??= new Places(this.cwd, this.context.home));
  }

  newPlaces(cwd = this.cwd): Places {
    const places = new Places(cwd, this.context.home);
    // Start full, or each further call in the line would be followed at the same cost.
    if (this.found?.full) places.searchEverything();
    for (const directory of this.alsoSearched) places.search(directory);
    return places;
  }

  enterSession(id: unknown): void {
    if (id === this.session) return;
    const session = sessionId(id);
    if (session === undefined || session === this.session) return;
    this.session = session;
    this.origins = undefined;
  }

  addOrigin(id: unknown): void {
    const origin = sessionId(id);
    if (origin === undefined || origin === this.session || this.origins?.includes(origin)) return;
    this.origins = [...(this.origins ?? NONE), origin].slice(-MAX_ORIGINS);
  }

  /** Call it before adding the line's places, which are relative to the cwd. */
  stateCwd(cwd: string): void {
    this.doubt = undefined;
    if (cwd === this.cwd) return;
    const path = cwd.startsWith('file://') ? rootedPath(cwd, undefined) : cwd;
    this.cwd = path !== undefined && isAbsolutePath(path) ? path.slice(0, MAX_PATH_CHARS) : undefined;
  }

  suspect(places: Places): void {
    if (this.doubt) places.absorb(this.doubt);
    this.doubt = this.bounded(places);
  }

  /** Any result whose call is unknown may be about these places. */
  suspectCall(places: Places): void {
    places.absorb(this.calls.find(DAMAGED_CALLS));
    this.calls.record(DAMAGED_CALLS, this.bounded(places));
  }

  /** A rejected line may have been a result about these places. The model has seen it all the same. */
  suspectResult(places: Places, mayBeReport: boolean): void {
    if (this.unseen) places.absorb(this.unseen);
    this.unseen = { ...this.carried(places), agent: mayBeReport ? '' : this.unseen?.agent };
  }

  /** The line makes a call that is about these places. */
  call(id: string | undefined, places: Places, traits?: Pick<Call, 'isOpaque' | 'agent'>): void {
    if (this.doubt) places.absorb(this.doubt);
    const reach = Object.assign(places.toCall(), traits);
    if (id !== undefined) this.calls.record(id, reach);
    for (const tree of reach.listed ?? NONE) this.line.list(tree);
    if (reach.touched || reach.searched || reach.retells) this.line.absorb(reach);
  }

  /** The line carries output of this call, or of one that is unknown. */
  inherit(call: Reach | undefined): void {
    this.line.absorb(call);
    if (!call) this.line.absorb(this.calls.find(DAMAGED_CALLS));
    else if (call.cwd === undefined && this.cwd !== undefined) this.line.retells = true;
  }

  /**
   * Adds the places in these texts of a call's output. Returns whether they cover all that the call listed. If not, the
   * listed trees count as searched.
   */
  show(call: Call | undefined, texts: readonly string[], isWhole = true): boolean {
    if (call?.isOpaque) return true;
    const isAllShown = touchShown(texts, call, this.line, this.context) && isWhole;
    if (!isAllShown) for (const tree of call?.listed ?? NONE) this.line.search(tree);
    return isAllShown;
  }

  /** The places of the reporting sub-agents. Call it first, since the importer may throw to make the line wait. */
  hear(reports: readonly Report[]): Reach[] {
    const answers = reports.map(({ agent, text, told }) => [
      this.context.agentPlaces?.(agent, text, told !== undefined),
      told,
    ]);
    this.isReportUnknown = answers.some(([asked, told]) => !asked && !told);
    return answers.flat().filter((reach) => reach !== undefined);
  }

  /** The places to carry to a later line. If there are too many, a few enclosing trees count as searched instead. */
  carried(places: Places): Reach {
    const reach = places.toReach();
    if (sizeInChars(reach) <= MAX_CARRIED_CHARS) return reach;
    const trees = new EnclosingTrees(reach.cwd);
    for (const path of places.touched) trees.add(isAbsolutePath(path) ? withoutParents(path) : '/');
    for (const path of places.searched) trees.add(withoutParents(path));
    const wider = new Places(reach.cwd, this.context.home);
    wider.retells = places.retells;
    for (const tree of trees.all) wider.search(tree);
    return wider.toReach();
  }

  /** `isAnswer` says that the line is a result, or the model's own words: neither a call nor a prompt. */
  endLine(type: string, time: string | null, retells: boolean, isAnswer: () => boolean): LineFacts {
    if (this.unseen) {
      this.line.absorb(this.unseen);
      if (this.unseen.agent !== undefined) this.isReportUnknown = true;
      if (isAnswer()) this.unseen = undefined;
    }
    if (this.doubt) this.line.absorb(this.doubt);
    const spelt = this.named && this.takeSpelt(this.named);
    const found = this.alsoSearched.length > 0 ? this.line : this.found;
    this.found = undefined;
    this.alsoSearched = NONE;
    const facts: LineFacts = {
      session: this.session,
      cwd: this.cwd,
      time,
      type,
      touched: found ? found.touched : NONE,
      searched: found ? found.searched : NONE,
      retells: retells || found?.retells === true,
      messageId: undefined,
      summarises: undefined,
      origins: this.origins,
    };
    if (spelt?.length) facts.spelt = spelt;
    if (found?.listed) facts.listed = found.listed;
    if (this.isReportUnknown) facts.isReportUnknown = true;
    this.isReportUnknown = false;
    return facts;
  }

  save(): SavedTrail {
    const { session, origins, cwd, doubt, unseen } = this;
    return { version: 2, session, origins, cwd, doubt, unseen, calls: this.calls.save() };
  }

  /** Adds the mentioned paths to the line's places, and returns those that the line has in no other way. */
  private takeSpelt(named: Places): string[] | undefined {
    this.named = undefined;
    if (named.touched.length + named.searched.length === 0) return undefined;
    const shown = new Set(this.line.touched);
    this.line.absorb(named.toReach());
    return named.touched.filter((path) => !shown.has(path));
  }

  private bounded(places: Places): Reach {
    const reach = places.toReach();
    if (sizeInChars(reach) <= MAX_DOUBT_CHARS) return reach;
    const anywhere = this.newPlaces();
    anywhere.searchEverything();
    return anywhere.toReach();
  }
}
