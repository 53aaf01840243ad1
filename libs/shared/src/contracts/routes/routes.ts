export const SERVICES = ['capture', 'policy', 'exporter', 'vault'] as const;
export type ServiceName = (typeof SERVICES)[number];

/** Who may call a route. An admin token may do what the lesser roles may, and the operator anything. */
export type Access = 'ingest' | 'read' | 'ingest or read' | 'proxy' | 'sign-in' | 'admin' | 'operator';

export function describeAccess(access: Access): string {
  if (access === 'sign-in') return "a sign-in's code as the token";
  return access === 'proxy' ? 'the admin role, or a grant of the credential' : `the ${access} role`;
}

export interface Route {
  service: ServiceName;
  /** `ANY` leaves the body to the controller, and its last parameter takes the rest of the path. */
  method: 'GET' | 'POST' | 'PUT' | 'DELETE' | 'ANY';
  /** With `{name}` for each parameter. */
  path: string;
  access: Access;
  summary: string;
  /** The side that carries JSON Lines instead of one JSON value. */
  lines?: 'request' | 'reply';
  /** The controller reads the body, which may be as large as any request. */
  readsOwnBody: boolean;
}

function route(
  service: ServiceName,
  request: string,
  access: Access,
  summary: string,
  body?: Route['lines'] | 'own',
): Route {
  const [method, path] = request.split(' ') as [Route['method'], string];
  const lines = body === 'own' ? undefined : body;
  return {
    service,
    method,
    path,
    access,
    summary,
    lines,
    readsOwnBody: body === 'own' || body === 'request',
  };
}

// prettier-ignore
export const ROUTES = {
  postRows: route('capture', 'POST /v1/rows', 'ingest', 'Record rows, all or none', 'request'),
  queryRows: route('capture', 'GET /v1/rows', 'read', 'Read recorded rows', 'reply'),
  listDirectories: route('capture', 'GET /v1/directories', 'admin', 'List every directory seen, with its class and counts'),
  listSessions: route('capture', 'GET /v1/sessions', 'read', 'List or search the sessions, newest first'),
  readSession: route('capture', 'GET /v1/sessions/{id}', 'read', "Read a session's rows, and which are withheld"),
  previewRelease: route('capture', 'GET /v1/sessions/{id}/release', 'admin', "Show which of a session's rows a release would let go"),
  releaseSession: route('capture', 'POST /v1/sessions/{id}/release', 'admin', 'Let go the held rows that a preview showed'),
  usage: route('capture', 'GET /v1/usage', 'read', 'Count tokens by day, model, directory or session'),
  importFiles: route('capture', 'POST /v1/imports', 'operator', 'Import transcript files of this machine'),
  previewImport: route('capture', 'POST /v1/imports/preview', 'operator', 'Count the transcripts that an import would read'),
  importStatus: route('capture', 'GET /v1/imports', 'read', 'Show the running import, and files that wait'),
  ingressStatus: route('capture', 'GET /v1/ingress', 'read', 'Show the ingress topic, and count its bad messages'),
  showQuotas: route('capture', 'GET /v1/quotas', 'read', 'Show the quotas, and how much is stored'),
  listDeadLetters: route('capture', 'GET /v1/ingress/dead-letters', 'admin', 'List where and why messages were refused'),

  publishPack: route('capture', 'POST /v1/packs', 'ingest', 'Publish an immutable pack, addressed by its digest'),
  publishManifest: route('capture', 'POST /v1/manifests', 'ingest', 'Publish an immutable manifest of packs'),
  startRun: route('capture', 'POST /v1/runs', 'ingest', 'Start an evaluation run'),
  listRuns: route('capture', 'GET /v1/runs', 'ingest or read', 'List the runs, newest first; for an ingest token, its own'),
  showRun: route('capture', 'GET /v1/runs/{id}', 'ingest or read', 'Show a run and its episodes'),
  listSteps: route('capture', 'GET /v1/runs/{id}/episodes/{number}/steps', 'read', "Read an episode's steps"),
  listRewards: route('capture', 'GET /v1/runs/{id}/episodes/{number}/rewards', 'read', "Sum up an episode's rewards for a plot"),
  startEpisode: route('capture', 'POST /v1/runs/{id}/episodes', 'ingest', 'Start an episode, and get its authority'),
  recordSteps: route('capture', 'POST /v1/episodes/{id}/steps', 'ingest', 'Record a step, or an array of them, all or none', 'own'),
  endEpisode: route('capture', 'POST /v1/episodes/{id}/end', 'ingest', 'End an episode, and its authority'),
  endRun: route('capture', 'POST /v1/runs/{id}/end', 'ingest', 'End a run'),
  pinRun: route('capture', 'POST /v1/runs/{id}/pin', 'admin', 'Keep a run from expiring'),
  unpinRun: route('capture', 'POST /v1/runs/{id}/unpin', 'admin', 'Let a run expire again'),

  listPolicy: route('policy', 'GET /v1/policy/rules', 'admin', 'List the rules'),
  setRule: route('policy', 'PUT /v1/policy/rules', 'admin', 'Set a rule on a directory, source or session'),
  unsetRule: route('policy', 'DELETE /v1/policy/rules', 'admin', 'Remove a rule'),
  showPolicySettings: route('policy', 'GET /v1/policy/settings', 'admin', 'Show the default class and redaction'),
  changePolicySettings: route('policy', 'PUT /v1/policy/settings', 'admin', 'Change the default class or redaction'),
  explainDirectory: route('policy', 'GET /v1/policy/explanation', 'admin', "Explain a directory's class"),
  createWorkspace: route('policy', 'POST /v1/workspaces', 'operator', 'Create a workspace and its first admin token'),
  listWorkspaces: route('policy', 'GET /v1/workspaces', 'operator', 'List the workspaces'),
  assignExporter: route('policy', 'PUT /v1/workspaces/{name}/exporter', 'operator', 'Give a workspace to the shared exporters, or to its own'),
  setQuotas: route('policy', 'PUT /v1/workspaces/{name}/quotas', 'operator', "Set a workspace's ingest rate or stored size"),
  previewWorkspaceErasure: route('policy', 'GET /v1/workspaces/{name}/erasure', 'operator', 'Show what erasing a workspace would remove'),
  eraseWorkspace: route('policy', 'DELETE /v1/workspaces/{name}', 'operator', 'Erase a workspace and all that it holds'),
  previewErasure: route('policy', 'GET /v1/erasures/preview', 'admin', 'Show what an erasure would remove'),
  erase: route('policy', 'POST /v1/erasures', 'admin', 'Erase a session, directory, run or actor'),
  listErasures: route('policy', 'GET /v1/erasures', 'admin', 'List the records of erasures'),
  createToken: route('policy', 'POST /v1/tokens', 'admin', 'Create a token, shown this once'),
  listTokens: route('policy', 'GET /v1/tokens', 'admin', 'List the tokens'),
  revokeToken: route('policy', 'DELETE /v1/tokens/{id}', 'admin', 'Revoke a token'),
  whoAmI: route('capture', 'GET /v1/me', 'read', "Show the token's workspace, role and actor"),
  createSignIn: route('policy', 'POST /v1/sign-ins', 'read', 'Get a code that signs a browser in, once'),
  redeemSignIn: route('policy', 'POST /v1/sign-ins/redeem', 'sign-in', 'Exchange a code for a token that expires'),
  endSignIn: route('policy', 'DELETE /v1/sign-ins/current', 'read', 'Revoke the token in use, if a sign-in gave it'),

  addSink: route('exporter', 'POST /v1/sinks', 'admin', 'Add a sink'),
  listSinks: route('exporter', 'GET /v1/sinks', 'read', 'List the sinks'),
  pauseSink: route('exporter', 'POST /v1/sinks/{name}/pause', 'admin', 'Pause a sink'),
  resumeSink: route('exporter', 'POST /v1/sinks/{name}/resume', 'admin', 'Resume a sink'),
  removeSink: route('exporter', 'DELETE /v1/sinks/{name}', 'admin', 'Remove a sink, and keep its receipts'),
  previewSink: route('exporter', 'GET /v1/sinks/{name}/preview', 'admin', 'Show what the next export would send'),
  previewBackfill: route('exporter', 'GET /v1/sinks/{name}/backfill', 'admin', 'Show what a backfill would send'),
  backfillSink: route('exporter', 'POST /v1/sinks/{name}/backfill', 'admin', 'Send withheld rows that are now allowed'),
  showExportPosition: route('exporter', 'GET /v1/exports/position', 'admin', 'Show how far deliveries have come, for a later export to report from'),
  exportRows: route('exporter', 'POST /v1/exports', 'admin', 'Deliver until caught up'),
  exportRun: route('exporter', 'POST /v1/runs/{id}/exports', 'admin', 'Deliver one run as one object'),
  listReceipts: route('exporter', 'GET /v1/receipts', 'read', 'List the receipts'),
  listDeliveries: route('exporter', 'GET /v1/deliveries', 'read', 'Count the rows shipped and withheld over time'),
  verifyReceipts: route('exporter', 'POST /v1/receipts/verify', 'admin', 'Check delivered objects against their receipts'),
  repairReceipts: route('exporter', 'POST /v1/receipts/repair', 'admin', 'Write missing or changed objects again'),
  reviewRestore: route('exporter', 'POST /v1/restore/review', 'admin', 'Find what held sinks got after the backup'),
  restoreRows: route('exporter', 'POST /v1/restore/rows', 'operator', "Take back the rows that only a sink's copy has"),
  countHeld: route('exporter', 'GET /v1/status/held', 'read', 'Count the sessions that have held rows'),
  status: route('exporter', 'GET /v1/status', 'read', "Show each sink's state, backlog and totals"),

  addCredential: route('vault', 'POST /v1/credentials', 'admin', 'Add a secret, bound to one origin'),
  listCredentials: route('vault', 'GET /v1/credentials', 'admin', 'List the credentials, without their secrets'),
  rotateCredential: route('vault', 'POST /v1/credentials/{name}/rotate', 'admin', 'Replace a secret, and perhaps its origin'),
  revokeCredential: route('vault', 'DELETE /v1/credentials/{name}', 'admin', 'Destroy a secret'),
  rewrapVault: route('vault', 'POST /v1/vault/rewrap', 'operator', 'Move every credential to the current master key'),
  proxy: route('vault', 'ANY /v1/proxy/{credential}/{path}', 'proxy', "Call a credential's origin with its secret added"),

  listControls: route('policy', 'GET /v1/controls', 'read', 'List what is kept, for how long, and how it is deleted'),
  repairSafeguards: route('policy', 'POST /v1/safeguards/repair', 'operator', "Write a laptop's safeguards again"),
  listAudit: route('policy', 'GET /v1/audit', 'admin', 'List who did what, and when'),
  showRetention: route('capture', 'GET /v1/retention', 'read', 'Show the limits, and the sinks that one may overtake'),
  setRetention: route('capture', 'PUT /v1/retention', 'admin', 'Set a firm limit on rows or runs'),
  applyRetention: route('capture', 'POST /v1/retention/apply', 'admin', 'Delete what has expired'),
  listDamage: route('capture', 'GET /v1/damage', 'read', 'List the stored parts that are known to be damaged'),
  checkStore: route('capture', 'POST /v1/damage/check', 'admin', 'Open the next page of what is stored, and note damage'),
  repairStore: route('capture', 'POST /v1/damage/repair', 'admin', 'Repair the damage that is known'),
  discardLost: route('capture', 'POST /v1/damage/discard', 'admin', 'Give up segments that a repair has failed on'),
  listGaps: route('exporter', 'GET /v1/receipts/gaps', 'read', 'List the rows that sinks lack for good'),
  replayRuns: route('capture', 'POST /v1/runs/replay', 'operator', 'Rebuild the tables of runs from their events'),
  replayReceipts: route('exporter', 'POST /v1/receipts/replay', 'operator', 'Rebuild receipts and watermarks from their events'),
} satisfies Record<string, Route>;

export type RouteName = keyof typeof ROUTES;

/** Every service answers these, with no token. */
const OPEN_PATHS = ['/healthz', '/readyz', '/openapi.json'];
const CONSOLE_PATH = /^\/($|assets\/)/;

/** The service of the route that has this path. Any other path goes to the first service of its `/v1/<resource>`. */
export function serviceForPath(pathname: string): ServiceName | undefined {
  if (OPEN_PATHS.includes(pathname) || CONSOLE_PATH.test(pathname)) return 'capture';
  const asked = pathname.split('/');
  const ofResource = Object.values(ROUTES)
    .map(({ service, path }) => ({ service, parts: path.split('/') }))
    .filter(({ parts }) => parts.slice(0, 3).every((part, at) => part === asked[at]));
  const fits = ({ parts }: { parts: string[] }): boolean =>
    parts.length === asked.length && parts.every((part, at) => part.startsWith('{') || part === asked[at]);
  return (ofResource.find(fits) ?? ofResource[0])?.service;
}

/** No stored reply may hold a token, and the vault has no key to seal one with. */
export function takesIdempotencyKey({ method, service, path }: Route): boolean {
  return method === 'POST' && service !== 'vault' && !/^\/v1\/(tokens|workspaces|sign-ins)\b/.test(path);
}

export const IDEMPOTENCY_HEADER = 'idempotency-key';
export const AUTHORITY_HEADER = 'weir-authority';
export const WORKSPACE_HEADER = 'weir-workspace';
/** On a query's reply: how many rows the caller was not shown. */
export const WITHHELD_HEADER = 'weir-withheld';
/** How many of those are not known to be private: Weir cannot tell which directory or session they come from. */
export const UNPLACED_HEADER = 'weir-withheld-unplaced';
