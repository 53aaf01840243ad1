import { type Command, Option } from 'commander';
import type { RequestOf, UsageGrouping, UsageLine } from '@weir/shared/contracts/api';
import { currentDirectory } from '../arguments/paths';
import { parsePast } from '../arguments/times';
import { table } from '../terminal/text';
import type { Context } from '../context';
import { define } from './define';
import { addRowFilters, INCLUDE_LOCAL_ONLY, noteWithheld } from './row-filters';

const HEADINGS: Record<UsageGrouping, string> = {
  day: 'DAY',
  model: 'MODEL',
  dir: 'DIRECTORY',
  session: 'SESSION',
};

type Options = RequestOf<'usage'> & { by: UsageGrouping; timeZone: string };

export function addUsageCommand(program: Command, context: Context): void {
  const examples = ['usage --since 7d --time-zone local', 'usage --by model --dir .'];
  const command = define(program, 'usage', 'count tokens, each model reply once', ...examples)
    .addOption(new Option('--by <what>', 'one line for each').choices(Object.keys(HEADINGS)).default('day'))
    .option('--time-zone <zone>', 'of days and dates: "local", or a name such as Asia/Tokyo', zoneOf, 'UTC');
  addRowFilters(command, context, dateOrInstant)
    .option(...INCLUDE_LOCAL_ONLY)
    .action((options: Options) => printUsage(context, options));
}

async function printUsage({ api, output }: Context, options: Options): Promise<void> {
  const { reply: lines, ...leftOut } = await api.view('usage', { ...options, from: currentDirectory() });
  output.result(lines, () => describeUsage(lines, options));
  noteWithheld(output, leftOut, options.includeLocalOnly);
}

function describeUsage(lines: UsageLine[], { by, timeZone }: Options): string[] {
  if (lines.length === 0) return ['No recorded reply matches. "weir import" records what is new.'];
  const total = [0, 0, 0, 0, 0];
  const rows = lines.map(({ key, input, output, cacheRead, cacheWrite }) => {
    const counts = [input, output, cacheRead, cacheWrite, input + output + cacheRead + cacheWrite];
    counts.forEach((count, at) => (total[at]! += count));
    return [key ?? '(unknown)', ...counts];
  });
  const heading = by === 'day' ? `DAY (${timeZone})` : HEADINGS[by];
  const headings = [heading, 'INPUT', 'OUTPUT', 'CACHE READ', 'CACHE WRITE', 'TOTAL'];
  return table(headings, [...rows, ['Total', ...total]], '');
}

function zoneOf(name: string): string {
  return name === 'local' ? new Intl.DateTimeFormat().resolvedOptions().timeZone : name;
}

/** A date stays one, for the server to place in the time zone. */
function dateOrInstant(text: string): string {
  const instant = parsePast(text);
  return instant.startsWith(`${text}T00:00:00.000Z`) ? text : instant;
}
