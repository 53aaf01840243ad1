import { Injectable } from '@nestjs/common';
import type { InputOf, UsageLine } from '@weir/shared/contracts/api';
import { isOnlyUnplaced, Judge } from '@weir/shared/store/judge';
import { rowsByScope, type SegmentIndex } from '@weir/shared/store/segments';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import type { WithheldCounts } from '../rows/left-out';
import { countsByDirectory, refuseRelative, RowQuery } from '../rows/row-query';
import type { SeenSegment } from '../rows/seen-segment';
import { addUp } from './add-up';
import { Calendar } from './calendar';
import { usageFormatOf } from '../../rows/usage/mark';
import type { MarkedSegment } from './marked-segment';
import { SummaryStore } from './summary-store';

/** Counts tokens in the rows that the caller may see. */
@Injectable()
export class UsageQuery {
  constructor(
    private readonly rows: RowQuery,
    private readonly judge: Judge,
    private readonly summaries: SummaryStore,
  ) {}

  async run(caller: Caller, query: InputOf<'usage'>): Promise<WithheldCounts & { lines: UsageLine[] }> {
    const { session, source, actor, dir, includeLocalOnly, from } = query;
    refuseRelative(dir);
    const calendar = new Calendar(query.timeZone);
    // Read every segment, whatever the filters, because any may hold the original of a copied reply.
    const seen: SeenSegment[] = [];
    for await (const page of this.rows.survey(caller, { includeLocalOnly, from }))
      seen.push(...page.filter(({ segment }) => usageFormatOf(segment.index.source)));

    const isNamed = (index: SegmentIndex): boolean =>
      index.session === (session ?? index.session) &&
      index.source === (source ?? index.source) &&
      index.actor === (actor ?? index.actor);
    const named = seen.filter(({ segment }) => isNamed(segment.index));
    const indexes = named.map(({ segment }) => segment.index);
    const isInside = await this.judge.inDirectory(caller.workspace.id, indexes, dir);
    const isWanted = (index: SegmentIndex, scope: number): boolean =>
      isNamed(index) && isInside(index.scopes[scope]!.cwd);

    let [withheld, unplaced] = [0, 0];
    for (const { segment, shown, rulings } of named.filter(({ hidden }) => hidden > 0)) {
      rowsByScope(segment.index).forEach((rows, scope) => {
        if (shown[scope] || (countsByDirectory(caller) && !isWanted(segment.index, scope))) return;
        withheld += rows;
        if (isOnlyUnplaced(rulings[scope]!)) unplaced += rows;
      });
    }
    const summaries = await this.summaries.of(
      caller.workspace.id,
      seen.map(({ segment }) => segment),
    );
    const segments = seen.flatMap(({ segment: { index }, shown }, at): MarkedSegment[] =>
      summaries[at] ? [{ index, shown, marks: summaries[at] }] : [],
    );
    return { withheld, unplaced, lines: addUp(segments, { ...query, calendar, isWanted }) };
  }
}
