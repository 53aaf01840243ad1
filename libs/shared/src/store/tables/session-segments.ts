import type { Transaction } from '../../platform/database';
import { damageTo, type HeadRow, openHead, SEGMENT_HEAD } from './segment-heads';
import { readable, unlessDamaged } from '../damage';
import { sessionKeyIn, STUCK_VERSION } from '../sessions';
import type { DataKey } from '../../platform/sealing';
import { eachLine, openBody, type SegmentIndex } from '../segments';

const NEXT_SEGMENT = `
  SELECT ${SEGMENT_HEAD}, ${readable('body')} AS body FROM capture.segments
  WHERE workspace_id = tenancy.tenant() AND session_key = $1 AND seq > $2 ORDER BY seq LIMIT 1`;

/** `index` and `lines` are each left out if damaged. */
export interface SessionSegment {
  seq: number;
  index?: SegmentIndex;
  lines?: Buffer[];
}

/** Reads a session's segments one at a time, within a transaction. */
export async function* segmentsOfSession(
  tx: Transaction,
  dataKey: DataKey,
  sessionKey: string,
): AsyncGenerator<SessionSegment> {
  for (let seq = 0; ;) {
    const [row] = await tx.query<HeadRow & { body: Buffer }>(NEXT_SEGMENT, [sessionKey, seq]);
    if (!row) return;
    ({ seq } = row);
    const head = await openHead(tx, dataKey, row);
    const body =
      head &&
      (await unlessDamaged(tx, damageTo('body', row), () => openBody(head.key, row.body, head.bytes)));
    yield { seq, index: head?.index, lines: body && [...eachLine(body)] };
  }
}

export async function noteDamageIn(tx: Transaction, dataKey: DataKey, partKey: string): Promise<void> {
  const segments = segmentsOfSession(tx, dataKey, sessionKeyIn(partKey));
  while (!(await segments.next()).done);
}

/** Marks an outdated session whose upgrade must wait for a repair. */
export async function markStuck(tx: Transaction, partKey: string): Promise<void> {
  await tx.query(
    'UPDATE capture.sessions SET version = $2 WHERE workspace_id = tenancy.tenant() AND session_key = $1',
    [partKey, STUCK_VERSION],
  );
}
