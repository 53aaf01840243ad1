import { SERVICES } from '../routes';
import { type Control, derived, table } from './control';

const WITH_THE_WORKSPACE = 'With the workspace.';

/** Every durable thing. The classes, like the tables of each, are in an order that is safe to delete in. */
const REGISTRY = {
  credential_vault: {
    storage: 'agentenv_credential_vault',
    tables: [table('vault.agentenv_credential_vault')],
    ownership: 'workspace_scoped',
    retention: 'As an envelope only, until it is revoked or rotated.',
    deletion: 'Revoking destroys the envelope, and every use then fails. Erased with the workspace.',
    export: 'never_secret',
  },
  human_baseline_consent_event: {
    storage: 'agentenv_human_baseline_consent_events',
    tables: [table('capture.agentenv_human_baseline_consent_events')],
    ownership: 'workspace_scoped',
    retention: 'As evidence, while its session exists.',
    deletion: 'With its session.',
    export: 'not_exported',
    isDormant: true,
  },
  human_baseline_session: {
    storage: 'agentenv_human_baseline_sessions',
    tables: [table('capture.agentenv_human_baseline_sessions')],
    ownership: 'workspace_scoped',
    retention: 'Only under consent.',
    deletion: 'When consent is withdrawn, and with its run, actor or workspace.',
    export: 'not_exported',
    expiry: { days: 0 },
    isDormant: true,
  },
  protocol_execution_idempotency: {
    storage: 'agentenv_protocol_execution_idempotency',
    tables: [table('capture.agentenv_protocol_execution_idempotency')],
    ownership: 'workspace_scoped',
    retention: 'To de-duplicate executed steps, for as long as their run is kept.',
    deletion: 'With the workspace, or earlier with its run.',
    export: 'not_exported',
  },
  protocol_action_authority_binding: {
    storage: 'agentenv_protocol_action_authority_bindings',
    tables: [table('capture.agentenv_protocol_action_authority_bindings')],
    ownership: 'workspace_scoped',
    retention: "As a hash, for the episode's authority window.",
    deletion: 'When the window closes, and with its episode or run.',
    export: 'not_exported',
    expiry: { days: 0 },
  },
  observation_trace: {
    storage: 'agentenv_protocol_observation_traces',
    tables: [derived('capture.agentenv_protocol_observation_traces')],
    ownership: 'workspace_scoped',
    retention: 'Append-only, as long as its run.',
    deletion: 'With its run.',
    export: 'trajectory_jsonl',
  },
  reward_trace: {
    storage: 'agentenv_protocol_reward_traces',
    tables: [derived('capture.agentenv_protocol_reward_traces')],
    ownership: 'workspace_scoped',
    retention: 'Append-only, as long as its run.',
    deletion: 'With its run.',
    export: 'trajectory_jsonl',
  },
  protocol_episode: {
    storage: 'agentenv_protocol_episodes',
    tables: [derived('capture.agentenv_protocol_episodes'), table('capture.agentenv_episode_details')],
    ownership: 'workspace_scoped',
    retention: 'As long as its run.',
    deletion: 'With its run.',
    export: 'trajectory_jsonl',
  },
  protocol_run: {
    storage: 'agentenv_protocol_runs',
    tables: [derived('capture.agentenv_protocol_runs'), table('capture.agentenv_run_details')],
    ownership: 'workspace_scoped',
    retention:
      "While it runs, then until it has expired and been delivered. A workspace's own limit is firm. A pinned run does not expire.",
    deletion: 'On expiry, on request, and with the workspace.',
    export: 'trajectory_jsonl',
    expiry: { days: 365, isSettable: true },
  },
  protocol_idempotency: {
    storage: 'agentenv_protocol_idempotency',
    tables: [table('capture.agentenv_protocol_idempotency')],
    ownership: 'workspace_scoped',
    retention: 'For each actor, while a repeat of the request is plausible.',
    deletion: 'On expiry, and with the workspace. Any erasure deletes the replies that may hold text.',
    export: 'not_exported',
    expiry: { days: 7 },
  },
  manifest: {
    storage: 'agentenv_manifests',
    tables: [table('capture.agentenv_manifest_packs'), table('capture.agentenv_manifests')],
    ownership: 'global_immutable_content',
    retention: 'Immutable, while a run refers to it, and for a grace after it is published.',
    deletion: 'Once unreferenced, and never for one workspace.',
    export: 'not_exported',
    expiry: { days: 1 },
  },
  pack: {
    storage: 'agentenv_packs',
    tables: [table('capture.agentenv_packs')],
    ownership: 'global_immutable_content',
    retention: 'Immutable, while a manifest refers to it, and for a grace after it is published.',
    deletion: 'Once unreferenced, and never for one workspace.',
    export: 'not_exported',
    expiry: { days: 1 },
  },
  trajectory_export: {
    storage: null,
    tables: [],
    ownership: 'customer_storage',
    retention: 'By the customer. Weir keeps only a receipt.',
    deletion: 'By the customer. An erasure lists the receipts of the objects that hold copies.',
    export: 'trajectory_jsonl',
  },

  rows: {
    storage: 'segments',
    tables: [
      table('capture.segments'),
      table('capture.row_keys'),
      table('capture.message_lists'),
      table('capture.sessions'),
      table('capture.relay_positions'),
      table('capture.usage'),
      table('capture.buckets'),
    ],
    ownership: 'workspace_scoped',
    retention: "Sealed, until they are erased or pass the workspace's own limit, which is firm.",
    deletion: 'On expiry, on request by session, directory, run or actor, and with the workspace.',
    export: 'sink_stream',
    expiry: { days: null, isSettable: true },
  },
  imports: {
    storage: 'files',
    tables: [table('capture.files'), table('capture.open_imports'), table('capture.expired_episodes')],
    ownership: 'workspace_scoped',
    retention:
      'How far each file and ingress topic has been read, and which imported episodes have expired, for the life of the workspace.',
    deletion: WITH_THE_WORKSPACE,
    export: 'not_exported',
  },
  dead_letters: {
    storage: 'dead_letters',
    tables: [table('capture.dead_letters')],
    ownership: 'workspace_scoped',
    retention: 'Where and why the latest ingress messages were refused, without their content.',
    deletion: 'As newer ones arrive, and with the workspace.',
    export: 'not_exported',
  },
  rules: {
    storage: 'events',
    tables: [table('policy.leases'), table('policy.sightings')],
    ownership: 'workspace_scoped',
    retention: "As policy's events, with what it has seen of links and markers, sealed.",
    deletion: 'An unset rule stays in the audit trail. Erased with the workspace.',
    export: 'not_exported',
  },
  sinks: {
    storage: 'events',
    tables: [
      table('exporter.intents'),
      table('exporter.claims'),
      derived('exporter.withheld'),
      derived('exporter.watermarks'),
    ],
    ownership: 'workspace_scoped',
    retention: "As the exporter's events, with each sink's place and what it has withheld.",
    deletion: 'A removed sink stays in the audit trail. Erased with the workspace.',
    export: 'not_exported',
  },
  receipts: {
    storage: 'passes',
    tables: [derived('exporter.passes'), derived('exporter.run_receipts'), table('exporter.run_intents')],
    ownership: 'workspace_scoped',
    retention: 'The id, hash, size and place of each delivery, for the life of the workspace.',
    deletion: WITH_THE_WORKSPACE,
    export: 'not_exported',
  },
  retention: {
    storage: 'retention_sweeps',
    tables: [table('capture.retention_sweeps'), table('capture.retention_clock')],
    ownership: 'workspace_scoped',
    retention:
      "When each class was last swept, and what the clock said on the last days of use. The workspace's own limits are capture's events.",
    deletion: WITH_THE_WORKSPACE,
    export: 'not_exported',
  },
  erasures: {
    storage: 'erasures',
    tables: [table('policy.erasures')],
    ownership: 'workspace_scoped',
    retention:
      'What each erasure removed and where copies are, sealed. Of what was erased, only a fingerprint.',
    deletion: WITH_THE_WORKSPACE,
    export: 'not_exported',
  },
  removals: {
    storage: 'removals',
    tables: [table('capture.removals')],
    ownership: 'workspace_scoped',
    retention:
      'Where erased and expired rows were, with fingerprints of their session and actor, so that a later erasure can list their copies.',
    deletion: WITH_THE_WORKSPACE,
    export: 'not_exported',
  },
  found_rows: {
    storage: 'found_rows',
    tables: [table('exporter.found_rows')],
    ownership: 'workspace_scoped',
    retention:
      'Fingerprints of the rows that a sink got after a restored backup, so that none is sent twice.',
    deletion: WITH_THE_WORKSPACE,
    export: 'not_exported',
  },
  installation: {
    storage: 'data_keys',
    tables: [table('tenancy.data_keys'), table('exporter.store_stamp')],
    ownership: 'workspace_scoped',
    retention: 'The ids of the data keys in use, and a stamp that shows a restore. Kept under no workspace.',
    deletion: 'A key goes when a rewrap retires it.',
    export: 'never_secret',
  },
  safeguards: {
    storage: 'WEIR_HOME/safeguards',
    tables: [],
    ownership: 'workspace_scoped',
    retention:
      "On a laptop, a sealed copy of the workspaces, rules, sightings, sinks and erasures' records. Of what was erased, only fingerprints.",
    deletion: WITH_THE_WORKSPACE,
    export: 'not_exported',
  },
  tokens: {
    storage: 'tokens',
    tables: [table('tenancy.tokens')],
    ownership: 'workspace_scoped',
    retention: 'As a hash, with its role, actor and last use.',
    deletion:
      'A revoked or expired token stays listed; an expired sign-in goes at the next one. Erased with the workspace.',
    export: 'never_secret',
  },
  audit: {
    storage: 'events',
    tables: SERVICES.flatMap((service) => [table(`${service}.events`), table(`${service}.streams`)]),
    ownership: 'workspace_scoped',
    retention: "Each service's events, append-only, with no row content and no secret.",
    deletion: WITH_THE_WORKSPACE,
    export: 'not_exported',
  },
  workspace: {
    storage: 'workspaces',
    tables: [table('tenancy.workspaces')],
    ownership: 'workspace_scoped',
    retention: 'Its name, quotas, number of partitions and kind of exporter, until it is erased.',
    deletion:
      'On request, after everything that it owns. Its id stays, so that nothing can be written under it.',
    export: 'not_exported',
  },
} satisfies Record<string, Control>;

export type DataClass = keyof typeof REGISTRY;

export const CONTROLS: Record<DataClass, Control> & typeof REGISTRY = REGISTRY;
export const DATA_CLASSES = Object.keys(REGISTRY) as DataClass[];
