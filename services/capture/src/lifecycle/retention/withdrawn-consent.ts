import type { Transaction } from '@weir/shared/platform/database';

/** A session is kept only while its latest consent event says yes. Its consent events go with it. */
export async function eraseUnconsented(tx: Transaction): Promise<number> {
  const erased = await tx.query(
    `DELETE FROM capture.agentenv_human_baseline_sessions AS session
     WHERE workspace_id = tenancy.tenant() AND (
       SELECT consents FROM capture.agentenv_human_baseline_consent_events
       WHERE workspace_id = tenancy.tenant() AND session_id = session.id ORDER BY seq DESC LIMIT 1) IS NOT TRUE
     RETURNING id`,
  );
  return erased.length;
}
