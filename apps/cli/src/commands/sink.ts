import type { Command } from 'commander';
import type { Preview, RequestOf, SinkInfo } from '@weir/shared/contracts/api';
import { leavesTheMachine } from '../arguments/paths';
import { parseSeconds } from '../arguments/times';
import { each, oneOf } from '../arguments/values';
import { describePreview } from '../reports/export-report';
import { canAsk } from '../terminal/ask';
import { withProgress } from '../terminal/progress';
import { type Cell, counted, table } from '../terminal/text';
import type { Context } from '../context';
import { define } from './define';
import { serverDirectory, serverSinkTarget } from './server-paths';
import { seekConsent } from '../transfer/sink-consent';
import { type DeliveryOptions, withDeliveryOptions } from '../transfer/sink-options';
import { NO_SINKS_ADVICE, reportExport } from '../transfer/transfer';
import {
  describeHistory,
  offerToRecord,
  recordBeforeNow,
  unrecordedHistory,
  warningOf,
} from '../transfer/unrecorded-history';

type AddOptions = DeliveryOptions &
  Pick<RequestOf<'addSink'>, 'from' | 'only' | 'paused'> & {
    source?: string[];
    flush?: number;
  };

export function addSinkCommands(program: Command, context: Context): void {
  const { output } = context;
  const sink = define(program, 'sink', 'manage where rows are delivered', 'sink add archive ~/agent-archive');

  const add = define(
    sink,
    'add <name> <target>',
    'add a sink: a path, s3://…, https://…, weir+https://… or kafka:NAME',
    'sink add work /mnt/team/agents --only ~/work',
    'sink add lake s3://acme/agents --credential aws --format parquet',
  );
  withDeliveryOptions(add)
    .option(
      '--from <start|now>',
      'send earlier rows too, or only new ones (default: start)',
      oneOf(['start', 'now']),
    )
    .option(
      '--only <dir>',
      'send only rows of this directory; may be repeated',
      each(serverDirectory(context)),
    )
    .option('--source <name>', 'send only rows of this source; may be repeated', each(String))
    .option(
      '--flush <duration>',
      'how long a running Weir gathers rows into one file (default: 10s)',
      parseSeconds,
    )
    .option('--paused', 'deliver nothing until it is resumed')
    .action(async (name: string, typed: string, { source, flush, ...options }: AddOptions) => {
      const target = serverSinkTarget(context, typed);
      const awaitsConsent = (leavesTheMachine(target) && !options.paused) || undefined;
      const isFromNow = options.from === 'now';
      let history = isFromNow ? await recordBeforeNow(context, awaitsConsent === true) : undefined;
      const asked = await context.api.call('addSink', {
        name,
        target,
        sources: source,
        flushSeconds: flush,
        awaitsConsent,
        ...options,
      });
      await remarkOnTwins(context, asked);
      if (awaitsConsent && !isFromNow)
        history = await offerToRecord(
          context,
          await unrecordedHistory(context),
          'so that the preview shows them',
        );
      if (history && !awaitsConsent)
        output.note(`"weir sync" would send this sink ${describeHistory(history)}, however old they are.`);
      const added = options.paused ? asked : await seekConsent(context, asked, history);
      const unrecorded = history && { files: history.files, bytes: history.bytes };
      output.result({ ...added, unrecorded }, () => [
        `Sink ${added.name} delivers to ${added.target}${added.paused ? ', once it is resumed' : ''}.`,
        ...(added.heldSince ? ['It is held, because the data was restored. Run "weir restore review".'] : []),
        ...(asked.awaitsConsent ? [] : [`"weir sink preview ${added.name}" shows what it would send.`]),
      ]);
    });

  define(sink, 'list', 'list the sinks', 'sink list').action(async () => {
    const sinks = await context.api.call('listSinks', {});
    const headings = ['NAME', 'TARGET', 'FORMAT', 'FLUSH', 'STATE', 'SCOPE', 'ID'];
    output.result(sinks, () => table(headings, sinks.map(sinkCells), NO_SINKS_ADVICE));
  });

  define(sink, 'pause <name>', 'stop delivering; rows wait', 'sink pause archive').action(
    async (name: string) => {
      output.result(await context.api.call('pauseSink', { name }), () => [`Sink ${name} is paused.`]);
    },
  );

  define(sink, 'resume <name>', 'deliver again', 'sink resume archive').action(async (name: string) => {
    const resumed = await context.api.call('resumeSink', { name });
    output.result(resumed, () => [
      resumed.paused
        ? `Sink ${name} is no longer held, and is paused as it was. To deliver, resume it again.`
        : `Sink ${name} is active.`,
    ]);
  });

  define(
    sink,
    'remove <name>',
    'remove a sink; its files and receipts stay',
    'sink remove archive --yes',
  ).action(async (name: string) => {
    await context.confirm(`Remove sink ${name}, and forget how far it got?`);
    const removed = await context.api.call('removeSink', { name });
    output.result(removed, () => [`Removed sink ${name}. What it delivered is still at ${removed.target}.`]);
  });

  define(
    sink,
    'preview [name]',
    'show what the next export would send and withhold',
    'sink preview archive',
  ).action((name: string | undefined) => preview(context, name));

  define(
    sink,
    'backfill <name>',
    'send withheld rows that are now allowed',
    'sink backfill archive --dir ~/shop',
  )
    .option('--dir <dir>', 'only rows of this directory', serverDirectory(context))
    .option('--session <id>', 'only rows of this session')
    .action((name: string, scope: { dir?: string; session?: string }) =>
      backfill(context, { name, ...scope }),
    );
}

/** Sinks may share a target, but one that is added twice by mistake doubles every row there. */
async function remarkOnTwins({ api, output }: Context, added: SinkInfo): Promise<void> {
  const whatAndWhere = ({ target, endpoint, format, only, sources }: SinkInfo): string =>
    JSON.stringify([target, endpoint, format, only, sources]);
  // The sink is added by now, and a failure here must not suggest otherwise.
  const sinks = await api.call('listSinks', {}).catch(() => []);
  const twin = sinks.find((one) => one.id !== added.id && whatAndWhere(one) === whatAndWhere(added));
  if (twin) output.note(`Sink ${twin.name} takes the same rows to the same place, so each may arrive twice.`);
}

function sinkCells({ id, name, target, format, flushSeconds, paused, only, sources }: SinkInfo): Cell[] {
  const scope = [...only, ...sources].join(', ') || 'all';
  return [name, target, format, { figure: `${flushSeconds}s` }, paused ? 'paused' : 'active', scope, id];
}

async function preview(context: Context, named: string | undefined): Promise<void> {
  const { api, output } = context;
  const sinks = named === undefined ? await api.call('listSinks', {}) : [{ name: named }];
  const previews: Preview[] = [];
  for (const { name } of sinks) {
    previews.push(await withProgress(output, api.call('previewSink', { name }), 'Previewing...'));
  }
  output.result(previews.length === 1 ? previews[0] : previews, () =>
    previews.length > 0
      ? previews.flatMap((one) => ['', ...describePreview(one)]).slice(1)
      : [NO_SINKS_ADVICE],
  );
  const history = previews.length > 0 && (await unrecordedHistory(context));
  if (history) output.note(warningOf(history));
}

async function backfill(context: Context, request: RequestOf<'backfillSink'>): Promise<void> {
  const { api, output } = context;
  const planned = await withProgress(output, api.call('previewBackfill', request), 'Previewing...');
  output.notes(describePreview(planned));
  if (planned.rows > 0 && canAsk())
    await context.confirm(`Send ${counted(planned.rows, 'row')} to ${request.name}?`);
  const result = await withProgress(output, api.call('backfillSink', request), 'Sending...');
  output.result(reportExport(context, result), () => []);
}
