import type { Command } from 'commander';
import type { ImportResult } from '@weir/shared/contracts/api';
import { resolveTyped, sinkTarget } from '../arguments/paths';
import { parseSeconds } from '../arguments/times';
import { each } from '../arguments/values';
import { wrongUsage } from '../failures';
import { CLIENTS_OWN } from './client-words';
import type { Context } from '../context';
import { define } from './define';
import { sweepIfDue } from './retention';
import { destinationOf, type TargetOptions } from '../transfer/sink-for-target';
import { withDeliveryOptions } from '../transfer/sink-options';
import { importSources, runExport, runImport } from '../transfer/transfer';

const PATHS_HELP = `files or folders; with none, ${CLIENTS_OWN}`;
const SINK_SETTINGS = ['flush', 'format', 'credential', 'endpoint', 'region'] as const;

export function addSyncCommands(program: Command, context: Context): void {
  const { output } = context;

  const sync = define(
    program,
    'sync',
    'import transcripts, then export',
    'sync --to ~/agent-archive',
    'sync --watch',
  )
    .argument('[path...]', PATHS_HELP, each(resolveTyped))
    .option('--to <target>', 'export only here, adding a sink if it is new', (to) => sinkTarget(to, false));
  withDeliveryOptions(sync)
    .option('--flush <duration>', 'for a new sink: how long --watch gathers rows into one file', parseSeconds)
    .option('--watch', 'keep going as transcripts change, until interrupted')
    .action(async (paths: string[], options: TargetOptions & { watch?: boolean }) => {
      const sources = importSources(context, paths);
      const setting = SINK_SETTINGS.find((name) => options[name] !== undefined);
      if (setting && options.to === undefined) {
        throw wrongUsage(`--${setting} is a setting of the sink that --to adds. Give --to as well.`);
      }
      if (options.watch) return (await import('../watch/watch')).watch(context, sources, options);

      context.useHome('command', sources);
      const start = await context.api.call('showExportPosition', {});
      let imported: ImportResult | undefined;
      const target = await destinationOf(context, options, async () => {
        imported = await runImport(context, sources);
      });
      const exported = await runExport(context, target, start);
      await sweepIfDue(context);
      output.result({ import: imported, export: exported }, () => []);
    });

  define(program, 'import', 'record what is new in transcripts', 'import', 'import ./transcripts --rescan')
    .argument('[path...]', PATHS_HELP, each(resolveTyped))
    .option('--rescan', 'read files from their start, also lines that were ignored')
    .action(async (paths: string[], { rescan }: { rescan?: boolean }) => {
      const sources = importSources(context, paths);
      context.useHome('command', sources);
      output.result(await runImport(context, { ...sources, rescan }), () => []);
    });

  define(program, 'export', 'deliver to sinks until they have caught up', 'export archive')
    .argument('[sink]', 'with none, every sink that is not paused')
    .action(async (sink: string | undefined) => output.result(await runExport(context, { sink }), () => []));
}
