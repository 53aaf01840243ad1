import type { SinkStatus } from '@weir/shared/contracts/api';

const PASSING = 'Nothing needs doing unless this lasts. The next try goes on from the same place.';
const ODD_REPLY = "Check the sink's target, and whether a proxy in between changes its replies.";

/** By code, for the waits whose reason does not itself say what to do. */
const REMEDIES: Record<string, string> = {
  'kafka-unavailable': 'Bring Kafka back. Deliveries go on by themselves, from the same place.',
  'policy-unavailable': 'Check that the policy service is running. Nothing is sent without its verdict.',
  'vault-unavailable': 'Check that the vault is running, and that the exporter can reach it.',
  'credential-not-found': 'Add the credential that the sink names with "weir credential add".',
  'invalid-outbound-request':
    'Check the target, and the credential, whose secret must fit in an HTTP header.',
  'outside-export-root': 'Put WEIR_EXPORT_ROOT back as it was, or add a new sink there.',
  'call-failed': ODD_REPLY,
  'unreadable-reply': ODD_REPLY,
  upgrading: 'Nothing needs doing while capture runs: the sink goes on by itself.',
  superseded: PASSING,
  'table-busy': PASSING,
  'timed-out': PASSING,
  'workspace-erased': 'Nothing needs doing: the sink goes with its workspace.',
  internal:
    'Try "weir export" again. If the error stays and "weir doctor" finds nothing, report it as a fault of Weir.',
};

/** For the waits whose reason names a path, which may be a private one. */
const WITHOUT_PATHS: Record<string, string> = {
  'no-verdict': 'Weir cannot tell whether a directory is private.',
  'import-unfinished': 'An import was interrupted.',
};
const ASK_AN_ADMIN = 'Ask an admin, who is shown the path and what to do.';

export function explained(sink: SinkStatus, maySeePaths: boolean): SinkStatus {
  const { waiting } = sink;
  if (!waiting) return sink;
  const reason = maySeePaths ? undefined : WITHOUT_PATHS[waiting.code];
  const words = reason ? { reason, remedy: ASK_AN_ADMIN } : { remedy: REMEDIES[waiting.code] };
  return { ...sink, waiting: { ...waiting, ...words } };
}
