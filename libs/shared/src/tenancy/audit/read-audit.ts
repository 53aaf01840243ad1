import type { AuditEntry, AuditFilter } from '../../contracts/api';
import type { Database } from '../../platform/database';
import { BULK_STREAMS } from '../../platform/events';

const MAX_TEXT_LENGTH = 512;

interface Found {
  at: string;
  event: { type: string; actor?: string };
}

/** The newest of one service's events that match, oldest first. It reads at most `limit` of each stream. */
export async function readAudit(
  database: Database,
  workspaceId: string,
  { since, until, actor, type, limit }: AuditFilter,
): Promise<AuditEntry[]> {
  const { service } = database;
  // Matched as text, because PostgreSQL's JSON operators fail on a NUL escape or a lone surrogate.
  const found = await database.query<Found>(
    workspaceId,
    `SELECT to_char(at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"') AS at, event
     FROM ${service}.streams, LATERAL (
       SELECT seq, at, event FROM ${service}.events
       WHERE workspace_id = tenancy.tenant() AND stream = streams.stream
         AND coalesce(at >= $2, true) AND coalesce(at < $3, true)
         AND strpos(event::text, $4) > 0 AND strpos(event::text, $5) > 0
       ORDER BY seq DESC LIMIT $6) AS newest
     WHERE workspace_id = tenancy.tenant() AND stream !~ $1
     ORDER BY newest.at DESC, stream DESC, newest.seq DESC LIMIT $6`,
    [
      BULK_STREAMS,
      since,
      until,
      actor === undefined ? '' : `"actor":${JSON.stringify(actor)}`,
      type === undefined ? '' : `"type":${JSON.stringify(type).slice(0, -1)}`,
      limit,
    ],
  );
  return found.reverse().map(({ at, event: { type, actor = null, ...details } }) => ({
    at,
    service,
    type,
    actor,
    details: shortened(details),
  }));
}

/** A whole page must fit one message between services. */
function shortened(details: object): AuditEntry['details'] {
  const shorten = (_: string, value: unknown): unknown =>
    typeof value === 'string' && value.length > MAX_TEXT_LENGTH
      ? `${value.slice(0, MAX_TEXT_LENGTH)}…`
      : value;
  return JSON.parse(JSON.stringify(details, shorten)) as AuditEntry['details'];
}

/** The newest `limit` of several services' entries, oldest first. Each service's own order is kept. */
export function mergeAudit(entries: AuditEntry[], limit: number): AuditEntry[] {
  return entries
    .toSorted((one, other) => Number(one.at > other.at) - Number(one.at < other.at))
    .slice(-limit);
}
