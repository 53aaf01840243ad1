import type { JudgedBatch } from '../gate/gate';
import { addReasons, type Pass } from '../ledger/pass';

/** Adds to a pass the damaged segments that it skipped, and the earlier skipped ones that are now settled. */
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
    // These rows are withheld for the first time, which a backfill can record only as a negative release.
    releasedBy: retried && addReasons({}, pass.withheldBy, -1),
    owed: Object.keys(owed).length > 0 ? owed : undefined,
    lost: Object.keys(lost).length > 0 ? lost : undefined,
  };
}
