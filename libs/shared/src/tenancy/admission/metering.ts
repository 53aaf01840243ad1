import type { IncomingMessage } from 'node:http';
import type { QuotaLimiter } from '../quotas';
import { type RouteName, ROUTES } from '../../contracts/routes';
import type { Workspace } from '../../contracts/workspace';
import { MAX_JSON_BYTES, MAX_REQUEST_BYTES, watchBody } from '../../platform/http';

/** A full workspace can still finish what it has begun. */
const NEED_NO_ROOM: RouteName[] = ['endEpisode', 'endRun'];

/** Every route that records something is paid for by its declared length first, and by its real one as it is read. */
export async function meter(
  limiter: QuotaLimiter,
  name: RouteName,
  workspace: Workspace,
  request: IncomingMessage,
): Promise<void> {
  const { access, readsOwnBody } = ROUTES[name];
  if (access !== 'ingest') return;
  const declared = Number(request.headers['content-length'] ?? 0);
  // One that is over the limit will be refused unread.
  let paid = declared > (readsOwnBody ? MAX_REQUEST_BYTES : MAX_JSON_BYTES) ? 0 : declared;
  await limiter.admit(workspace, paid, !NEED_NO_ROOM.includes(name));
  watchBody(request, (read) => {
    if (read <= paid) return;
    limiter.charge(workspace, read - paid);
    paid = read;
  });
}
