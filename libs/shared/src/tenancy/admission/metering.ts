import type { IncomingMessage } from 'node:http';
import type { QuotaLimiter } from '../quotas';
import { type RouteName, ROUTES } from '../../contracts/routes';
import type { Workspace } from '../../contracts/workspace';
import { MAX_JSON_BYTES, MAX_REQUEST_BYTES, watchBody } from '../../platform/http';

/** A workspace that is over its size quota can still finish a run that it has begun. */
const ALLOWED_WHEN_FULL: RouteName[] = ['endEpisode', 'endRun'];

/** Charges a request that records rows to the quota: its declared length first, then any excess as it is read. */
export async function meter(
  limiter: QuotaLimiter,
  name: RouteName,
  workspace: Workspace,
  request: IncomingMessage,
): Promise<void> {
  const { access, readsOwnBody } = ROUTES[name];
  if (access !== 'ingest') return;
  const declared = Number(request.headers['content-length'] ?? 0);
  // A body over the size limit will be refused unread, so it is not charged.
  let paid = declared > (readsOwnBody ? MAX_REQUEST_BYTES : MAX_JSON_BYTES) ? 0 : declared;
  await limiter.admit(workspace, paid, !ALLOWED_WHEN_FULL.includes(name));
  watchBody(request, (read) => {
    if (read <= paid) return;
    limiter.charge(workspace, read - paid);
    paid = read;
  });
}
