import type { Command } from 'commander';
import { UNPLACED } from '@weir/shared/contracts/wording';
import { parsePast } from '../arguments/times';
import type { LeftOutCounts } from '../client/client';
import type { Output } from '../terminal/output';
import { counted } from '../terminal/text';
import { SOURCE_EXAMPLES } from './client-words';
import type { Context } from '../context';
import { serverDirectory } from './server-paths';

export const INCLUDE_LOCAL_ONLY = [
  '--include-local-only',
  "also private rows; beware that an agent's transcript may record them",
] as const;

export function addRowFilters(command: Command, context: Context, parseWhen = parsePast): Command {
  return command
    .option('--session <id>', 'of this session')
    .option('--source <name>', `of this source, such as ${SOURCE_EXAMPLES}`)
    .option('--actor <name>', 'of this actor')
    .option('--dir <dir>', 'of this directory, or one beneath it', serverDirectory(context))
    .option('--since <when>', 'from this date or time, or an age such as 7d', parseWhen)
    .option('--until <when>', 'before this date, time or age', parseWhen);
}

export function noteWithheld(
  output: Output,
  { withheld, unplaced = 0 }: LeftOutCounts,
  includeLocalOnly: unknown,
  noun = 'row',
): void {
  const advice = includeLocalOnly ? '' : ' --include-local-only shows those that are local-only.';
  if (withheld > unplaced)
    output.note(`${counted(withheld - unplaced, `private ${noun}`)} withheld.${advice}`);
  if (unplaced === 0) return;
  output.note(
    `${counted(unplaced, noun)} withheld, ${UNPLACED}. "weir sessions --held" lists such rows' sessions, and "weir policy release" lets them go.`,
  );
}
