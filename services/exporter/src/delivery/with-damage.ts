import type { JudgedBatch } from '../gate/gate';
import { addReasons, type Pass } from '../ledger/pass';

/** A pass that also says which segments it went round, and which of those from before are settled now. */
export function withDamage(
  pass: Pass,
  { damaged, lost, retried, decisions, withheldBefore }: JudgedBatch,
): Pass {
  // What a backfill cannot read stays withheld.
  if (withheldBefore) return pass;
  const withheld = { ...pass.withheld };
  const owed: Pass['owed'] = retried ? {} : { ...damaged };
  if (!retried)
    for (const seq of Object.keys({ ...damaged, ...lost })) withheld[Number(seq)] = { isDamaged: true };
  else {
    for (const seq of retried) if (!(seq in damaged)) owed[seq] = null;
    for (const { seq } of decisions) withheld[seq] ??= {};
  }
  return {
    ...pass,
    withheld,
    // These rows are withheld for the first time, which a backfill can say only so.
    releasedBy: retried && addReasons({}, pass.withheldBy, -1),
    owed: Object.keys(owed).length > 0 ? owed : undefined,
    lost: Object.keys(lost).length > 0 ? lost : undefined,
  };
}
