import { Injectable } from '@nestjs/common';
import type { InputOf } from '@weir/shared/contracts/api';
import { isAbsolutePath } from '@weir/shared/contracts/paths';
import type { PrivacyClass } from '@weir/shared/contracts/privacy';
import { VERDICTS } from '@weir/shared/contracts/questions';
import { Questions } from '@weir/shared/platform/questions';
import { Problem } from '@weir/shared/contracts/problems';
import { isOnlyUnplaced, Judge, type Ruling } from '@weir/shared/store/judge';
import { SegmentCatalog } from '@weir/shared/store/catalog';
import { partitionOf, SegmentReader, type StoredSegment } from '@weir/shared/store/tables';
import { lookupKey } from '@weir/shared/platform/sealing';
import { rowsByScope } from '@weir/shared/store/segments';
import { type Caller, mayAccess } from '@weir/shared/tenancy/workspaces';
import { partitionsOf, type Workspace } from '@weir/shared/contracts/workspace';
import type { WithheldCounts } from './left-out';
import { LineFilter } from './line-filter';
import {
  hasShownRows,
  isWhollyShown,
  type SeenSegment,
  type ShownRows,
  shownStretches,
} from './seen-segment';
import { SegmentOpener } from './segment-opener';

type Query = InputOf<'queryRows'>;
export type Viewer = Pick<Query, 'includeLocalOnly' | 'from'>;
export type RowSelection = Viewer &
  Pick<Query, 'session' | 'source' | 'actor' | 'dir'> & {
    /** Only these of the session's segments. */
    seqs?: number[];
    /** Judged as for a sink that takes everything, which is a little stricter. */
    asForSink?: boolean;
  };

/** Withheld rows are counted before any row is read, so the counts reveal nothing about their text. */
export interface QueryResult extends WithheldCounts {
  lines: AsyncGenerator<Buffer>;
}

/** Reads rows for queries. No sink ever uses it: sinks read through the gate. */
@Injectable()
export class RowQuery {
  constructor(
    private readonly segments: SegmentReader,
    private readonly catalog: SegmentCatalog,
    private readonly opener: SegmentOpener,
    private readonly judge: Judge,
    private readonly questions: Questions<typeof VERDICTS>,
  ) {}

  async run(caller: Caller, query: Query): Promise<QueryResult> {
    const filter = new LineFilter(query);
    const showings: ShownRows[] = [];
    let [withheld, unplaced] = [0, 0];
    for await (const page of this.survey(caller, query)) {
      for (const seen of page) {
        withheld += seen.hidden;
        unplaced += seen.unplaced;
        if (hasShownRows(seen) && filter.mayPass(seen.segment.index)) showings.push(slimmed(seen));
      }
    }
    return {
      withheld,
      unplaced,
      lines: this.lines(caller.workspace, showings, filter, query.limit ?? Infinity),
    };
  }

  /** Decides what the caller may see, without opening a row. Each partition's segments come in order. */
  async *survey(caller: Caller, query: RowSelection): AsyncGenerator<SeenSegment[]> {
    refuseRelative(query.dir);
    const { source, actor, dir } = query;
    const classes = await this.classesShownTo(caller, query);
    const isRepeated = query.session === undefined;
    const sink = query.asForSink ? { sources: [] } : undefined;
    for await (const page of this.pages(caller.workspace, query)) {
      if (page.length === 0) continue;
      const indexes = page.map(({ index }) => index);
      const { rulings } = await this.judge.judge(caller.workspace.id, indexes, { isRepeated, sink });
      const isWanted = await this.judge.inDirectory(caller.workspace.id, indexes, dir);
      const isCounted = countsByDirectory(caller) ? isWanted : () => true;
      yield page
        .map((segment, at) => seenOf(segment, rulings[at]!, classes, isWanted, isCounted))
        .filter(
          ({ segment: { index } }) =>
            index.source === (source ?? index.source) && index.actor === (actor ?? index.actor),
        );
    }
  }

  async classesShownTo(caller: Caller, viewer: Viewer): Promise<(PrivacyClass | null)[]> {
    // A relative cwd counts as private, which would show local-only rows to a caller who did not ask.
    refuseRelative(viewer.from);
    return (await this.seesLocalOnly(caller, viewer)) ? ['full', 'local-only'] : ['full'];
  }

  /** An admin who asks from a private directory sees local-only rows: an agent's transcript there is private too. */
  private async seesLocalOnly(caller: Caller, { includeLocalOnly, from }: Viewer): Promise<boolean> {
    if (!mayAccess(caller, 'admin')) {
      if (includeLocalOnly)
        throw new Problem(403, 'forbidden', 'Only an admin token may ask for local-only rows.');
      return false;
    }
    if (includeLocalOnly || from === undefined) return includeLocalOnly === true;
    const { verdicts } = await this.questions.ask(VERDICTS, {
      workspaceId: caller.workspace.id,
      subjects: [`cwd:${from}`],
    });
    return verdicts[0]?.class === 'local-only' || verdicts[0]?.class === 'ignore';
  }

  private async *pages(
    workspace: Workspace,
    { session, seqs }: RowSelection,
  ): AsyncGenerator<StoredSegment[]> {
    const sessionKey = session === undefined ? undefined : lookupKey(session);
    const heads = await this.segments.heads(workspace);
    for (const partition of sessionKey ? [partitionOf(sessionKey, workspace)] : partitionsOf(workspace)) {
      const range = { partition, after: 0, through: heads[partition]! };
      yield* sessionKey
        ? this.segments.pages(workspace.id, range, { sessionKey, seqs })
        : this.catalog.pages(workspace.id, range);
    }
  }

  private async *lines(
    workspace: Workspace,
    showings: ShownRows[],
    filter: LineFilter,
    limit: number,
  ): AsyncGenerator<Buffer> {
    let left = limit;
    if (left === 0) return;
    for await (const opened of this.opener.open(workspace.id, showings)) {
      const stretches = shownStretches(opened);
      const isAll = filter.passesAll && limit === Infinity;
      const lines = isAll
        ? stretches
        : stretches.flatMap((stretch) => [...filter.passing(stretch)]).slice(0, left);
      if (lines.length > 0) yield Buffer.concat(lines);
      left -= lines.length;
      if (left === 0) return;
    }
  }
}

/** Only for admins: anyone else could guess names for `dir`, and learn from the counts which are private. */
export function countsByDirectory(caller: Caller): boolean {
  return mayAccess(caller, 'admin');
}

function seenOf(
  segment: StoredSegment,
  rulings: Ruling[],
  classes: (PrivacyClass | null)[],
  isWanted: (cwd: string | null) => boolean,
  isCounted: (cwd: string | null) => boolean,
): SeenSegment {
  const { scopes } = segment.index;
  const shown = scopes.map(({ cwd }, scope) => isWanted(cwd) && classes.includes(rulings[scope]!.class));
  let [hidden, unplaced] = [0, 0];
  (shown.includes(false) ? rowsByScope(segment.index) : []).forEach((rows, scope) => {
    if (classes.includes(rulings[scope]!.class) || !isCounted(scopes[scope]!.cwd)) return;
    hidden += rows;
    if (isOnlyUnplaced(rulings[scope]!)) unplaced += rows;
  });
  return { segment, rulings, shown, hidden, unplaced, isWanted };
}

/** Drops most of the index, because a query holds one of these for every segment of the store. */
function slimmed(seen: SeenSegment): ShownRows {
  const { segment, shown } = seen;
  return { segment: { ...segment, index: { runs: isWhollyShown(seen) ? [] : segment.index.runs } }, shown };
}

export function refuseRelative(path: string | undefined): void {
  if (path !== undefined && !isAbsolutePath(path))
    throw new Problem(400, 'invalid-directory', `${path} is not an absolute path.`);
}
