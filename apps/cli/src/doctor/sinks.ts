import { withProgress } from '../terminal/progress';
import { counted } from '../terminal/text';
import type { Check, Fault } from './check';

export const sinks: Check = {
  subject: 'the sinks',
  async run({ api, output }) {
    const verifying = api.call('verifyReceipts', {});
    const { checked, failed } = await withProgress(output, verifying, async () => 'Reading the sinks...');
    const status = await api.call('status', {});
    const faults = failed.map(({ sink, location, reason }): Fault => ({
      code: 'bad-delivery',
      message: `Sink ${sink}${location ? `, ${location}` : ''}: ${reason}`,
      remedy: `weir receipts repair ${sink}`,
    }));
    for (const { name, waiting } of status.sinks) {
      if (!waiting) continue;
      const message = [`Sink ${name} waits:`, waiting.reason, waiting.remedy ?? []].flat().join(' ');
      faults.push({ code: waiting.code, message, remedy: `weir export ${name}` });
    }
    return {
      checked: `${counted(status.sinks.length, 'sink')}, and read back ${counted(checked, 'delivery', 'deliveries')}`,
      faults,
    };
  },
};
