import { asText, NONE } from '@weir/agents/json';
import { isAbsolutePath } from '@weir/shared/paths';
import type { LineFacts, ReaderContext } from '../dialect';
import { rootedPath } from '../paths/absolute-path';
import { MAX_PATH_CHARS, Places, type Reach } from '../paths/places';
import { CallLedger, type SavedCalls, sizeInChars } from './call-ledger';

/** Stored with every commit: a change to this shape needs a new version, and a way to read the old one. */
export interface SavedTrail {
  version: 1;
  session?: string;
  origins?: readonly string[];
  cwd?: string;
  doubt?: Reach;
  calls: SavedCalls;
}

/** Stands for the id of calls in rejected lines, which any result without a known call may belong to. */
const DAMAGED_CALLS = '?';

const MAX_ID_CHARS = 1024;
const MAX_ORIGINS = 64;
const MAX_DOUBT_CHARS = 8192;

function sessionId(id: unknown): string | undefined {
  return asText(id)?.slice(0, MAX_ID_CHARS);
}

/** The sessions among `ids` that are not the line's own. */
export function originsAmong(ids: readonly unknown[], own: unknown): string[] | undefined {
  const origins = new Set(ids.flatMap((id) => sessionId(id) ?? []).filter((id) => id !== sessionId(own)));
  return origins.size > 0 ? [...origins] : undefined;
}

/** What both clients' readers carry from line to line: the session, the cwd and the calls under way. */
export class Trail {
  readonly calls: CallLedger;
  session: string | undefined;
  cwd: string | undefined;
  /** By the line being read, besides what it spells. */
  alsoSearched: readonly string[] = NONE;
  private origins: readonly string[] | undefined;
  /** Where the session may be instead, until the cwd is next stated. */
  private doubt: Reach | undefined;
  private found: Places | undefined;

  constructor(
    private readonly context: ReaderContext,
    saved: SavedTrail | undefined,
  ) {
    if (saved && saved.version !== 1) {
      throw new Error(
        'A newer Weir saved its place in this transcript. Upgrade Weir to carry on reading it.',
      );
    }
    this.calls = new CallLedger(saved?.calls);
    this.session = saved?.session;
    this.origins = saved?.origins;
    this.cwd = saved?.cwd;
    this.doubt = saved?.doubt;
  }

  /** The places of the line being read. Most lines have none, and never ask. */
  get line(): Places {
    return (this.found ??= this.newPlaces());
  }

  newPlaces(): Places {
    const places = new Places(this.cwd, this.context.home);
    // Or each further call in the line would be followed at the same cost.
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

  /** Comes before the line's places are named, since they are relative to it. */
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

  /** The line makes a call that is about these places. */
  call(id: string | undefined, places: Places): void {
    if (this.doubt) places.absorb(this.doubt);
    const reach = places.toReach();
    if (id !== undefined) this.calls.record(id, reach);
    if (reach.touched || reach.searched || reach.retells) this.line.absorb(reach);
  }

  /** The line carries output of this call, or of one that is unknown. */
  inherit(call: Reach | undefined): void {
    this.line.absorb(call);
    if (!call) this.line.absorb(this.calls.find(DAMAGED_CALLS));
    else if (call.cwd === undefined && this.cwd !== undefined) this.line.retells = true;
  }

  endLine(type: string, time: string | null, retells: boolean): LineFacts {
    if (this.doubt) this.line.absorb(this.doubt);
    const found = this.alsoSearched.length > 0 ? this.line : this.found;
    this.found = undefined;
    this.alsoSearched = NONE;
    return {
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
  }

  save(): SavedTrail {
    const { session, origins, cwd, doubt } = this;
    return { version: 1, session, origins, cwd, doubt, calls: this.calls.save() };
  }

  private bounded(places: Places): Reach {
    const reach = places.toReach();
    if (sizeInChars(reach) <= MAX_DOUBT_CHARS) return reach;
    const anywhere = this.newPlaces();
    anywhere.searchEverything();
    return anywhere.toReach();
  }
}
