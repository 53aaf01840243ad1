import type { Command } from 'commander';
import { repairAdvice, verdictOn, whatWasNotRead } from '@weir/shared/contracts/wording';
import { describeGap } from '../reports/damage-report';
import { describeFault, describeLeftOut, describeSinkRepair } from '../reports/repair-report';
import { withProgress } from '../terminal/progress';
import { capped, moment, size, table } from '../terminal/text';
import type { Context } from '../context';
import { define } from './define';

export function addReceiptsCommands(program: Command, context: Context): void {
  const { output } = context;
  const receipts = define(program, 'receipts', 'see, check and repair what was delivered', 'receipts verify');

  define(receipts, 'list [sink]', 'list the deliveries', 'receipts list archive').action(
    async (sink: string | undefined) => {
      const list = await context.api.call('listReceipts', { sink });
      output.result(list, () =>
        table(
          ['DELIVERED', 'SINK', 'ROWS', 'WITHHELD', 'SIZE', 'LOCATION'],
          list.map((one) => [
            moment(one.deliveredAt),
            one.sink,
            one.rows,
            one.withheld,
            { figure: size(one.byteCount) },
            one.location + describeLeftOut(one),
          ]),
          'Nothing has been delivered yet. "weir export" delivers to your sinks.',
        ),
      );
      if (!output.isJson) output.say((await context.api.call('listGaps', { sink })).map(describeGap));
    },
  );

  define(
    receipts,
    'verify [sink]',
    'read deliveries back, and check hashes and gaps',
    'receipts verify archive',
  ).action(async (sink: string | undefined) => {
    const verifying = context.api.call('verifyReceipts', { sink });
    const result = await withProgress(output, verifying, 'Verifying...');
    const { failed } = result;
    output.result(result, () => [
      verdictOn(result),
      ...whatWasNotRead(result),
      ...(result.gaps ?? []).map(describeGap),
    ]);
    output.notes([...capped(failed, describeFault), ...repairAdvice(result)]);
    context.failIf(failed.length > 0);
  });

  define(
    receipts,
    'repair [sink]',
    'write missing or changed objects again, under the rules as they are now',
    'receipts repair archive',
  )
    .option('--new-folder', "if the sink's folder is gone for good: make it again, and fill it")
    .action(async (sink: string | undefined, { newFolder }: { newFolder?: boolean }) => {
      const repairing = context.api.call('repairReceipts', { sink, newFolder });
      const result = await withProgress(output, repairing, 'Repairing...');
      output.result(result, () => describeSinkRepair(result));
      output.notes(capped(result.failed, ({ sink, reason }) => `Sink ${sink} is not repaired: ${reason}`));
      context.failIf(result.failed.length > 0 || (sink !== undefined && result.unread.length > 0));
    });
}
