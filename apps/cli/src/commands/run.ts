import type { Command } from 'commander';
import type { RequestOf } from '@weir/shared/contracts/api';
import { currentDirectory } from '../arguments/paths';
import { parsePast } from '../arguments/times';
import { oneOf, wholeNumber } from '../arguments/values';
import { wrongUsage } from '../failures';
import type { Context } from '../context';
import { define } from './define';
import { noteWithheld } from './row-filters';
import { exportRuns } from './run-export';
import { describeRun, describeRuns } from './run-report';

type Filters = RequestOf<'listRuns'>;

const PRIVATE_HELP = "also private runs; beware that an agent's transcript may record them";

export function addRunCommands(program: Command, context: Context): void {
  const { output } = context;
  const run = define(
    program,
    'run',
    'see, pin and export evaluation runs',
    'run list',
    'run export --all --sink evals',
  );

  withFilters(define(run, 'list', 'list runs, newest first', 'run list --model gpt-4o --since 7d'))
    .option('--include-local-only', PRIVATE_HELP)
    .action(async (filters: Filters) => {
      const { reply: runs, withheld } = await context.api.view('listRuns', {
        ...filters,
        from: currentDirectory(),
      });
      output.result(runs, () => describeRuns(runs));
      noteWithheld(output, { withheld }, filters.includeLocalOnly, 'run');
    });

  define(run, 'show <run>', 'show a run and its episodes', 'run show RUN')
    .option('--include-local-only', PRIVATE_HELP)
    .action(async (id: string, { includeLocalOnly }: Filters) => {
      const shown = await context.api.call('showRun', { id, includeLocalOnly, from: currentDirectory() });
      output.result(shown, () => describeRun(shown));
    });

  define(run, 'pin <run>', 'keep a run from expiring', 'run pin RUN').action(async (id: string) =>
    output.result(await context.api.call('pinRun', { id }), () => [
      `Run ${id} is pinned, and will not expire.`,
    ]),
  );

  define(run, 'unpin <run>', 'let a run expire again', 'run unpin RUN').action(async (id: string) =>
    output.result(await context.api.call('unpinRun', { id }), () => [`Run ${id} is no longer pinned.`]),
  );

  const examples = ['run export RUN --sink evals', 'run export --all --agent terminus-2 --sink evals'];
  const exporting = define(run, 'export [run...]', 'deliver each run as one JSON Lines object', ...examples)
    .requiredOption('--sink <name>', 'a dir, s3 or webhook sink')
    .option('--all', 'every run that is allowed, or those that match the filters');
  withFilters(exporting).action(
    async (named: string[], { sink, all = false, ...filters }: Filters & { sink: string; all?: boolean }) => {
      if (all === named.length > 0) throw wrongUsage('Name the runs to export, or give --all, but not both.');
      const [filter] = Object.keys(filters);
      if (filter && !all) throw wrongUsage(`--${filter} narrows --all. It cannot be given with named runs.`);
      if (!all) return exportRuns(context, [...new Set(named)], sink, { withheld: 0, areNamed: true });
      // Asked from no directory, the list holds only runs that are not private.
      const { reply: runs, withheld } = await context.api.view('listRuns', filters);
      await exportRuns(
        context,
        runs.map(({ id }) => id),
        sink,
        { withheld, areNamed: false },
      );
    },
  );
}

function withFilters(command: Command): Command {
  return command
    .option('--state <state>', 'running or ended', oneOf(['running', 'ended']))
    .option('--task <name>', 'with an episode of this task')
    .option('--agent <name>', 'of this agent')
    .option('--model <name>', 'of this model')
    .option('--actor <name>', 'started by this actor')
    .option('--manifest <digest>', 'of this manifest')
    .option('--since <when>', 'started from this date or time, or an age such as 7d', parsePast)
    .option('--until <when>', 'started before this date, time or age', parsePast)
    .option('--pinned', 'pinned ones only')
    .option('--limit <number>', 'at most this many', wholeNumber());
}
