import type { Link } from '@weir/agents/context';
import type { Subject } from '../../contracts/privacy';
import { Problem } from '../../contracts/problems';

/** The source of an evaluation run's rows. Their session is the run's id. */
export const RUN_SOURCE = 'agentenv';

/**
 * The version of the redactor and the readers. When it is raised, with a migration that shuts out older services, every
 * stored session is redacted and read again before any sink gets more of it.
 */
export const ROWS_VERSION = 1;

/** `session` and `group` are lookup keys, so that a link keeps no name that may have to be erased. */
export interface StoredLink extends Link {
  /** Only what the linked session did up to this time counts. If unset, everything does. */
  asOf?: string;
  /** `session` is the key of one specific part, whoever its sender is. */
  isToPart?: true;
}

/** What some of a segment's rows are about. It never holds a class, which is worked out when needed. */
export interface Scope {
  cwd: string | null;
  /** Paths that the rows touched or searched. */
  paths?: Subject[];
  /** The rows may retell anything in their session. */
  retells?: true;
  /** The rows give their session a name, from outside its transcript, so they take the session's places. */
  isName?: true;
  /** The id of a message, whose session the rows summarise. */
  summarises?: string;
  /** Transcript lines that no directory is known for. */
  unplaced?: true;
  /** The sub-agent whose rows they are, where those share their parent's session. */
  agent?: string;
  /** How many steps of the session's timeline came before the rows, or with them. */
  step?: number;
  /** Other sessions, whose content the rows hold. */
  copies?: StoredLink[];
  /** For a side file that was recorded after its tool result: the sequence number of the result's segment. */
  resultSeq?: number;
  /** The rows are gone. The empty scope stays, so that later scopes keep their positions. */
  erased?: true;
  /** The position of the scope that an upgrade split these rows from. Older delivery records name that one. */
  splitFrom?: number;
}

/** Consecutive rows of one scope. */
export type RowSpan = [scope: number, rows: number, bytes: number];

/** Enough to judge, count and cut a segment without parsing a row. */
export interface SegmentIndex {
  source: string;
  session: string;
  actor: string;
  /** A fingerprint of the rows' sender, set by the append. */
  sender?: string;
  /** Another sender had the session first. */
  isGuest?: true;
  scopes: Scope[];
  runs: RowSpan[];
  /** The earliest and latest time of a row, if any has one. */
  times?: [first: string, last: string];
  /** The `ROWS_VERSION` under which the index was made. Set only once it is stored. */
  version?: number;
}

/** A seal proves who wrote a segment, not that index and body agree. A mismatch could let out the wrong rows. */
export class DamagedSegment extends Problem {
  constructor() {
    super(500, 'damaged-segment', 'Some stored rows do not match their index. Run "weir doctor --repair".');
  }
}

export function isSoundIndex({ scopes, runs }: SegmentIndex): boolean {
  const isScope = (scope: Scope | undefined): boolean =>
    (scope?.cwd === null || typeof scope?.cwd === 'string') &&
    (scope.paths === undefined ||
      (Array.isArray(scope.paths) && scope.paths.every((path) => typeof path === 'string')));
  const isRun = (run: RowSpan): boolean =>
    Array.isArray(run) &&
    run.length === 3 &&
    run.every(Number.isInteger) &&
    run[0] in scopes &&
    run[1] > 0 &&
    run[2] > 0;
  return Array.isArray(scopes) && Array.isArray(runs) && scopes.every(isScope) && runs.every(isRun);
}

/** Where the rows were written, if that bears on their class. */
export function ownPlaceOf(
  scope: Scope,
  subjectOf = (cwd: string): Subject => `cwd:${cwd}`,
): Subject | undefined {
  if (scope.cwd !== null) return subjectOf(scope.cwd);
  return scope.erased || scope.unplaced || scope.retells ? undefined : 'nowhere:';
}

/** The row's own place, and then the paths it touched. */
export function placesOf(scope: Scope): Subject[] {
  const own = ownPlaceOf(scope);
  const paths = scope.paths ?? [];
  return own ? [own, ...paths] : paths;
}

export function isOutdated({ version = ROWS_VERSION }: SegmentIndex): boolean {
  return version < ROWS_VERSION;
}

/** A scope's position, and those that its rows had before upgrades. A delivery record may name any of them. */
export function placesHeld({ scopes }: Pick<SegmentIndex, 'scopes'>, scope: number): number[] {
  const places: number[] = [];
  for (let at: number | undefined = scope; at !== undefined; at = scopes[at]!.splitFrom) places.push(at);
  return places;
}

export function rowsByScope({ scopes, runs }: SegmentIndex): number[] {
  const rows = scopes.map(() => 0);
  for (const run of runs) rows[run[0]]! += run[1];
  return rows;
}

/** The stretches of `lines` that hold the rows of the kept scopes. */
export function cutRows(
  lines: Buffer,
  { runs }: Pick<SegmentIndex, 'runs'>,
  keep: (scope: number) => boolean,
): Buffer[] {
  const stretches: Buffer[] = [];
  let start = 0;
  let end = 0;
  for (const [scope, , bytes] of runs) {
    if (!keep(scope)) {
      if (end > start) stretches.push(lines.subarray(start, end));
      start = end + bytes;
    }
    end += bytes;
    if (lines[end - 1] !== 0x0a) throw new DamagedSegment();
  }
  if (end !== lines.length) throw new DamagedSegment();
  if (end > start) stretches.push(lines.subarray(start, end));
  return stretches;
}

/** Splits a buffer into lines, each with its line feed. */
export function* eachLine(lines: Buffer): Generator<Buffer> {
  for (let start = 0; start < lines.length;) {
    const end = lines.indexOf(0x0a, start) + 1 || lines.length;
    yield lines.subarray(start, end);
    start = end;
  }
}

export function rowCountOf({ runs }: Pick<SegmentIndex, 'runs'>): number {
  return runs.reduce((sum, [, rows]) => sum + rows, 0);
}
