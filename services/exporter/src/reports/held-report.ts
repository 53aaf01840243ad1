import { Injectable } from '@nestjs/common';
import type { HeldCount } from '@weir/shared/contracts/api';
import { Database, MINE } from '@weir/shared/platform/database';
import { RELEASABLE_REASONS } from '@weir/shared/contracts/privacy';
import { openChosen, SEGMENT_ENTRIES } from '@weir/shared/store/tables';
import { HeldSessions, Judge } from '@weir/shared/store/judge';
import { DataKey } from '@weir/shared/platform/sealing';
import { rowsByScope } from '@weir/shared/store/segments';
import type { Workspace } from '@weir/shared/contracts/workspace';

/** Of the segments that some sink has held, and again of the others, only the newest are judged. */
export const CHECKED_SEGMENTS = 500;
const CHECKED_BYTES = 64 * 1024 * 1024;

const TO_CHECK = `
  WITH ranked AS (
    SELECT partition, seq, row_number() OVER newest AS place, sum(bytes) OVER newest - bytes AS before, count(*) OVER () AS total
    FROM (
      SELECT partition, seq, bytes,
        (partition, seq) IN (SELECT partition, seq FROM exporter.withheld WHERE ${MINE} AND scopes::text ~ $1) AS was_held
      FROM ${SEGMENT_ENTRIES} AS segments
    ) AS marked WINDOW newest AS (PARTITION BY was_held ORDER BY seq DESC, partition)
  )
  SELECT total, partition, seq FROM ranked WHERE place <= ${CHECKED_SEGMENTS} AND before < ${CHECKED_BYTES}`;

/** Counts held sessions in bounded time. The ledger only says where to look: each is judged under the rules of this moment. */
@Injectable()
export class HeldReport {
  constructor(
    private readonly database: Database,
    private readonly dataKey: DataKey,
    private readonly judge: Judge,
  ) {}

  async of({ id }: Workspace): Promise<HeldCount> {
    const { chosen, segments } = await this.database.transaction(id, (tx) =>
      openChosen<{ total: number }>(tx, this.dataKey, TO_CHECK, [RELEASABLE_REASONS.join('|')]),
    );
    const total = chosen[0]?.total ?? 0;
    const indexes = segments.map(({ index }) => index);
    const held = new HeldSessions();
    if (total === 0) return held.count();
    const { rulings } = await this.judge.judge(id, indexes, { sink: { sources: [] } });
    indexes.forEach((index, at) =>
      rowsByScope(index).forEach((rows, scope) => {
        const { holds } = rulings[at]![scope]!;
        if (holds && rows > 0) held.add(index.session, holds);
      }),
    );
    const lacksVerdicts = rulings.some((ofScopes) => ofScopes.some((ruling) => ruling.class === null));
    return { ...held.count(), isPartial: indexes.length < total || lacksVerdicts || undefined };
  }
}
