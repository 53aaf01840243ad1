import type { Receipt } from '@weir/shared/contracts/api';
import { hasLapsed, MINE, type Transaction } from '@weir/shared/platform/database';
import { LEASE_MS } from '@weir/shared/platform/settings';
import { lookupKey } from '@weir/shared/platform/sealing';
import { SEGMENT_ENTRIES } from '@weir/shared/store/tables';
import {
  projectRunReceipts,
  runReceiptOf,
  RUN_EXPORTS_STREAM,
  type RunExport,
  type RunExported,
  runExportEvents,
} from './run-events';

const SMALL_RUN_SEGMENTS = 32;
const SMALL_RUN_BYTES = 512 * 1024;

/** A reward is in the segment of its step, or of its episode's end. */
const MISSING_SEGMENTS = `
  SELECT json_agg(run.partition || '/' || placed.seq ORDER BY placed.seq) FROM capture.agentenv_protocol_runs AS run,
  LATERAL (
    SELECT unnest(ARRAY[run.start_seq, run.end_seq]) AS seq
    UNION SELECT unnest(ARRAY[start_seq, end_seq] || ARRAY(
      SELECT seq FROM capture.agentenv_protocol_observation_traces WHERE ${MINE} AND episode_id = episode.id))
    FROM capture.agentenv_protocol_episodes AS episode WHERE ${MINE} AND run_id = run.id) AS placed
  WHERE ${MINE} AND run.id = asked.run AND placed.seq IS NOT NULL AND key IS DISTINCT FROM (
    SELECT session_key FROM ${SEGMENT_ENTRIES} AS segments WHERE partition = run.partition AND seq = placed.seq)`;

export interface RunAtSink {
  sinkId: string;
  run: string;
}

/** Where one run stands with one sink. */
export interface RunSinkState {
  /** Its last segment, if it has any. */
  end: Pick<RunExport, 'partition' | 'through'> | null;
  /** Its segments in order, if it is small. */
  seqs: number[] | null;
  /** The segments that it was recorded in and that are not there, if any. */
  missing: string[] | null;
  receipts: Receipt[];
  intents: RunExport[];
  /** Another exporter is delivering it. */
  isClaimed: boolean;
}

export interface Intended extends RunExport {
  /** Its object is to be written although it has a receipt. */
  again: boolean;
}

export function readStates(tx: Transaction, owner: string, all: RunAtSink[]): Promise<RunSinkState[]> {
  const ofRun = `${MINE} AND session_key = key`;
  return tx.query(
    `SELECT open.*,
       (SELECT json_build_object('partition', partition, 'through', seq) FROM ${SEGMENT_ENTRIES} AS segments
        WHERE session_key = key ORDER BY seq DESC LIMIT 1) AS "end",
       (SELECT json_agg(seq ORDER BY seq) FROM (
          SELECT seq, bytes FROM ${SEGMENT_ENTRIES} AS segments WHERE session_key = key ORDER BY seq LIMIT ${SMALL_RUN_SEGMENTS + 1}) AS first
        HAVING count(*) <= ${SMALL_RUN_SEGMENTS} AND sum(bytes) <= ${SMALL_RUN_BYTES}) AS seqs,
       (${MISSING_SEGMENTS}) AS missing,
       (SELECT coalesce(json_agg(receipt), '[]') FROM exporter.run_receipts WHERE ${ofRun} AND sink_id = sink) AS receipts
     FROM unnest($1::uuid[], $2::text[], $4::uuid[]) WITH ORDINALITY AS asked (sink, key, run, place),
     LATERAL (SELECT coalesce(json_agg(export), '[]') AS intents,
                coalesce(bool_or(owner <> $3 AND NOT ${hasLapsed('expires_at', LEASE_MS)}), false) AS "isClaimed"
              FROM exporter.run_intents WHERE ${ofRun} AND sink_id = sink) AS open
     ORDER BY place`,
    [all.map(({ sinkId }) => sinkId), all.map(({ run }) => lookupKey(run)), owner, all.map(({ run }) => run)],
  );
}

/** For each, whether `owner` now holds its claim. */
export async function saveIntents(tx: Transaction, owner: string, all: Intended[]): Promise<boolean[]> {
  // Groups take turns, so none misses a receipt that is being stored, and no two lock rows crosswise.
  await runExportEvents.lock(tx, RUN_EXPORTS_STREAM);
  const asked = all.map(({ again, ...intent }) => {
    const { exportId, run } = intent.receipt;
    return { sink: intent.sinkId, id: exportId, key: lookupKey(run), intent, again };
  });
  const saved = await tx.query<{ export_id: string }>(
    `INSERT INTO exporter.run_intents (sink_id, export_id, session_key, export, owner, expires_at, intended_at)
     SELECT sink, id, key, intent, $2, now() + $3 * interval '1 ms', now()
     FROM json_to_recordset($1) AS asked (sink uuid, id text, key text, intent json, again boolean)
     WHERE again OR (SELECT 1 FROM exporter.run_receipts
                     WHERE workspace_id = tenancy.tenant() AND sink_id = sink AND export_id = id) IS NULL
     ON CONFLICT (workspace_id, sink_id, export_id)
     DO UPDATE SET owner = excluded.owner, expires_at = excluded.expires_at, intended_at = now()
     WHERE run_intents.owner = excluded.owner OR ${hasLapsed('run_intents.expires_at', LEASE_MS)}
     RETURNING export_id`,
    [JSON.stringify(asked), owner, LEASE_MS],
  );
  return asked.map(({ id }) => saved.some(({ export_id }) => export_id === id));
}

/** Settles each intent with a receipt. An export that has one keeps it. */
export async function saveReceipts(tx: Transaction, intents: RunExport[]): Promise<Receipt[]> {
  const head = await runExportEvents.lock(tx, RUN_EXPORTS_STREAM);
  // An export id covers its sink's id, so the two lists need no pairing.
  const named = 'workspace_id = tenancy.tenant() AND sink_id = ANY($1) AND export_id = ANY($2)';
  const known = await tx.query<{ receipt: Receipt }>(
    `WITH settled AS (DELETE FROM exporter.run_intents WHERE ${named})
     SELECT receipt FROM exporter.run_receipts WHERE ${named}`,
    [[...new Set(intents.map(({ sinkId }) => sinkId))], intents.map(({ receipt }) => receipt.exportId)],
  );
  const receipts = new Map(known.map(({ receipt }) => [receipt.exportId, receipt]));
  const at = new Date().toISOString();
  const events = intents
    .filter(({ receipt }) => !receipts.has(receipt.exportId))
    .map((intent): RunExported => ({ type: 'run-exported', at, ...intent }));
  await runExportEvents.append(tx, RUN_EXPORTS_STREAM, events);
  await projectRunReceipts(
    tx,
    events.map((event, place) => ({ seq: head + place + 1, event })),
  );
  for (const event of events) receipts.set(event.receipt.exportId, runReceiptOf(event));
  return intents.map(({ receipt }) => receipts.get(receipt.exportId)!);
}
