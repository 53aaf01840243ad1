import { MINE, type Transaction } from '../../platform/database';
import {
  damageTo,
  type HeadRow,
  openHead,
  SEGMENT_HEAD,
  SEGMENT_KEY,
  type StoredSegment,
} from './segment-heads';
import { readable, unlessDamaged } from '../damage';
import { sessionKeyIn } from '../sessions';
import type { DataKey } from '../../platform/sealing';
import { eachLine, openBody, openIndex, type SegmentIndex } from '../segments';

const PAGE_SEGMENTS = 500;
const PAGE_BYTES = 32 * 1024 * 1024;

const BY_SESSION = `
  SELECT page.*, run.actor_key AS starter FROM (
    SELECT ${SEGMENT_HEAD}, sum(bytes) OVER (ORDER BY session_key, seq) - bytes AS before
    FROM capture.segments
    WHERE ${MINE} AND (session_key, seq) > ($1, $2) AND appended_at <= $3::timestamptz
      AND ($4::text IS NULL OR session_key = $4)
    ORDER BY session_key, seq LIMIT ${PAGE_SEGMENTS}
  ) AS page LEFT JOIN capture.agentenv_run_details AS run ON ${MINE} AND run.session_key = page.session_key
  WHERE before < ${PAGE_BYTES} ORDER BY page.session_key, seq`;

const NEXT_SEGMENT = `
  SELECT ${SEGMENT_HEAD}, ${readable('body')} AS body FROM capture.segments
  WHERE ${MINE} AND session_key = $1 AND seq > $2 ORDER BY seq LIMIT 1`;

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

/** A session's indexes, a page at a time. Damage is thrown, and not noted. */
export async function* indexesOfSession(
  tx: Transaction,
  dataKey: DataKey,
  sessionKey: string,
): AsyncGenerator<{ seq: number; bytes: number; index: SegmentIndex }[]> {
  for (let after = 0; ;) {
    const page = await tx.query<HeadRow & { bytes: number }>(
      `SELECT seq, bytes, wrapped_key, sealed_index FROM capture.segments
       WHERE ${MINE} AND session_key = $1 AND seq > $2 ORDER BY seq LIMIT ${PAGE_SEGMENTS}`,
      [sessionKey, after],
    );
    yield page.map(({ seq, bytes, wrapped_key, sealed_index }) => {
      const key = dataKey.unseal(tx.workspaceId, SEGMENT_KEY, wrapped_key);
      return { seq, bytes, index: openIndex(key, sealed_index) };
    });
    if (page.length < PAGE_SEGMENTS) return;
    after = page.at(-1)!.seq;
  }
}

interface SegmentOfSession extends StoredSegment {
  sessionKey: string;
  /** The key of the actor who started it, if the session is a run. */
  starter: string | null;
}

/** The next segments by session and number, less the damaged. `last` is where the page ends, and may be one of those. */
export async function pageBySession(
  tx: Transaction,
  dataKey: DataKey,
  { after, until, onlySession }: { after: [string, number]; until: string; onlySession: string | null },
): Promise<{ page: SegmentOfSession[]; last?: { sessionKey: string; seq: number } }> {
  const found = await tx.query<HeadRow & { starter: string | null }>(BY_SESSION, [
    ...after,
    until,
    onlySession,
  ]);
  const page: SegmentOfSession[] = [];
  for (const row of found) {
    const head = await openHead(tx, dataKey, row);
    if (head) page.push({ ...head, sessionKey: row.session_key, starter: row.starter });
  }
  const last = found.at(-1);
  return { page, last: last && { sessionKey: last.session_key, seq: last.seq } };
}
