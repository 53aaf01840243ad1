import { describeRepair } from '../faults/repair.contract';
import { describeCrashWindows } from './crash-windows.contract';
import { describeDelivery } from './delivery.contract';
import { describeFailingClosed, describeFence } from './fence.contract';
import { describeGate } from './gate.contract';
import { describeIngest } from './ingest.contract';
import type { Mode } from './scene';
import { describeTenancy } from './tenancy.contract';

/** The promises of docs/internals/guarantees.md, through the built command and the HTTP API. */
export function describePromises(mode: Mode) {
  describeCrashWindows(mode);
  describeFailingClosed(mode);
  describeFence(mode);
  describeDelivery(mode);
  describeRepair(mode);
  describeGate(mode);
  describeTenancy(mode);
  describeIngest(mode);
}
