import type { ReplyOf, VerificationFault } from '@weir/shared/contracts/api';
import type { Context } from '../context';
import { describeFault, describeSinkRepair } from '../reports/repair-report';
import { withProgress } from '../terminal/progress';
import { counted } from '../terminal/text';
import type { Check, Fault } from './check';

export const sinks: Check = {
  subject: 'the sinks',
  async run(context, { repair, discard }) {
    const { api, output } = context;
    const verify = (): Promise<ReplyOf<'verifyReceipts'>> =>
      withProgress(output, api.call('verifyReceipts', {}), 'Reading the sinks...');
    let verified = await verify();
    const repaired: string[] = [];
    if (repair && verified.failed.some(({ location }) => location)) {
      repaired.push(...describeSinkRepair(await api.call('repairReceipts', {})));
      verified = await verify();
    }
    if (repair || discard) repaired.push(...(await sendOwed(context)));

    const status = await api.call('status', {});
    // Its wait says the same.
    const isAway = ({ sink }: VerificationFault): boolean =>
      status.sinks.some(({ name, waiting }) => name === sink && waiting?.code === 'target-away');
    const faults = verified.failed.filter((fault) => !isAway(fault)).map(faultOf);
    for (const { name, waiting } of status.sinks) {
      if (!waiting) continue;
      const message = [`Sink ${name} waits:`, waiting.reason, waiting.remedy ?? []].flat().join(' ');
      const remedy = commandIn(message) ?? `weir export ${name}`;
      faults.push({ code: waiting.code, message, remedy });
    }
    const { checked, unread = [], skipped = [] } = verified;
    const left = [...unread, ...skipped].reduce((sum, { receipts }) => sum + receipts, 0);
    const read = `read back ${counted(checked, 'delivery', 'deliveries')}${left > 0 ? ` of ${checked + left}` : ''}`;
    return { checked: `${counted(status.sinks.length, 'sink')}, and ${read}`, faults, repaired };
  },
};

/** To the sinks that went round damaged rows. */
async function sendOwed({ api }: Context): Promise<string[]> {
  const done: string[] = [];
  for (const { name, state, damagedSegments } of (await api.call('status', {})).sinks) {
    if (!damagedSegments || state === 'paused') continue;
    const { rows } = await api.call('exportRows', { sink: name });
    if (rows > 0) done.push(`Sent ${counted(rows, 'row')} to sink ${name}.`);
  }
  return done;
}

function faultOf(fault: VerificationFault): Fault {
  const remedy = commandIn(fault.reason) ?? `weir receipts repair ${fault.sink}`;
  return { code: 'bad-delivery', message: describeFault(fault), remedy };
}

/** A reason that knows better than the usual remedy quotes its own. */
function commandIn(reason: string): string | undefined {
  return /"(weir (?:doctor|import|receipts|restore) [^"]+)"/.exec(reason)?.[1];
}
