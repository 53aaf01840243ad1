import { type Command, InvalidArgumentError } from 'commander';
import { LIMIT_SYNTAX, parseLimit } from '@weir/shared/contracts/wording';
import type { InputOf } from '@weir/shared/contracts/api';
import { oneOf } from '../arguments/values';
import { wrongUsage } from '../failures';
import { describeLimits } from '../reports/quota-report';
import type { Context } from '../context';
import { define } from './define';

type Exporter = InputOf<'assignExporter'>['exporter'];
type Quota = InputOf<'setQuotas'>['rate'];

interface Changes {
  exporter?: Exporter;
  rate?: Quota;
  size?: Quota;
}

const SERVED_BY: Record<Exporter, string> = {
  shared: 'the shared exporters',
  dedicated: 'exporters of its own. Its sinks wait while none is running',
};

export function addWorkspaceSetCommand(workspace: Command, context: Context): void {
  define(
    workspace,
    'set <name>',
    "change a workspace's settings",
    'workspace set acme --rate 5MB --size 20GB',
    'workspace set acme --exporter dedicated',
  )
    .option('--rate <amount>', 'what it may send each second: an amount, unlimited or default', parseQuota)
    .option('--size <amount>', 'what it may hold: an amount, unlimited or default', parseQuota)
    .option('--exporter <kind>', 'who delivers its rows: shared or dedicated', oneOf(['shared', 'dedicated']))
    .action(async (name: string, { exporter, rate, size }: Changes) => {
      if (!(exporter ?? rate ?? size)) throw wrongUsage('Say what to change: --rate, --size or --exporter.');
      const assigned = exporter && (await context.api.call('assignExporter', { name, exporter }));
      const quotas = (rate ?? size) ? await context.api.call('setQuotas', { name, rate, size }) : undefined;
      context.output.result({ workspace: name, ...assigned, quotas }, () => [
        ...(exporter ? [`Workspace ${name} is served by ${SERVED_BY[exporter]}.`] : []),
        ...(quotas ? [describeLimits(quotas)] : []),
      ]);
    });
}

function parseQuota(text: string): Quota {
  const quota = text === 'default' ? text : parseLimit(text);
  if (quota === undefined) throw new InvalidArgumentError(`Give "default", ${LIMIT_SYNTAX}.`);
  return quota;
}
