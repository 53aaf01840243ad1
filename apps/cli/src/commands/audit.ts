import type { Command } from 'commander';
import type { AuditEntry, RequestOf } from '@weir/shared/contracts/api';
import { SERVICES } from '@weir/shared/contracts/routes';
import { parsePast } from '../arguments/times';
import { oneOf, wholeNumber } from '../arguments/values';
import { moment, table } from '../terminal/text';
import type { Context } from '../context';
import { define } from './define';

export function addAuditCommand(program: Command, context: Context): void {
  const { output } = context;
  define(
    program,
    'audit',
    'show who did what, and when',
    'audit --since 7d',
    'audit --type credential --actor ada',
  )
    .option('--since <when>', 'from this date, time or age', parsePast)
    .option('--until <when>', 'before this date, time or age', parsePast)
    .option('--actor <name>', 'by this actor')
    .option('--type <type>', 'of this type, or one that starts so, such as rule, sink, token or credential')
    .option('--service <service>', 'of this service alone', oneOf(SERVICES))
    .option('--limit <count>', 'the newest this many, up to 1000', wholeNumber(), 100)
    .action(async (filter: RequestOf<'listAudit'>) => {
      const entries = await context.api.call('listAudit', filter);
      output.result(entries, () =>
        table(
          ['TIME', 'ACTOR', 'EVENT', 'DETAILS'],
          entries.map((entry) => [moment(entry.at), entry.actor ?? '(weir)', entry.type, detailsOf(entry)]),
          'No event matches. Changes to rules, sinks, tokens and credentials show here.',
        ),
      );
      if (entries.length !== filter.limit) return;
      // Just after the oldest, so that events of the same moment are not passed over.
      const until = new Date(Date.parse(entries[0]!.at) + 1).toISOString();
      output.note(`These are the newest ${filter.limit}. For earlier ones add --until ${until}`);
    });
}

function detailsOf({ details }: AuditEntry): string {
  return Object.entries(details)
    .map(([name, value]) => `${name}=${typeof value === 'string' ? value : JSON.stringify(value)}`)
    .join(' ');
}
