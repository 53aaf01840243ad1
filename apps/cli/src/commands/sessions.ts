import type { Command } from 'commander';
import type { ListedSession, RequestOf } from '@weir/shared/api';
import { absolutePath, currentDirectory } from '../arguments/paths';
import { parsePast } from '../arguments/times';
import { wholeNumber } from '../arguments/values';
import { moment, table } from '../terminal/text';
import type { Context } from './context';
import { define } from './define';
import { INCLUDE_LOCAL_ONLY, noteWithheld } from './row-filters';

const PAGE_SESSIONS = 200;

type Filters = RequestOf<'listSessions'> & { limit: number };

export function addSessionsCommand(program: Command, context: Context): void {
  define(
    program,
    'sessions',
    'list or search the sessions, newest first',
    'sessions --dir . --grep migration',
  )
    .option('--source <name>', 'of this source, such as claude-code or codex')
    .option('--dir <dir>', 'of this directory, or one beneath it', absolutePath)
    .option('--since <when>', 'from this date or time, or an age such as 7d', parsePast)
    .option('--until <when>', 'before this date, time or age', parsePast)
    .option('--grep <text>', 'holding this plain text, in any letter case')
    .option('--limit <number>', 'at most this many', wholeNumber(), 20)
    .option(...INCLUDE_LOCAL_ONLY)
    .action((filters: Filters) => printSessions(context, filters));
}

async function printSessions({ api, output }: Context, filters: Filters): Promise<void> {
  const sessions: ListedSession[] = [];
  let withheld = 0;
  for (let cursor: string | null | undefined; cursor !== null && sessions.length < filters.limit;) {
    const limit = Math.min(PAGE_SESSIONS, filters.limit - sessions.length);
    const request: Filters = { ...filters, limit, cursor, from: currentDirectory() };
    const page = await api.view('listSessions', request);
    sessions.push(...page.reply.sessions);
    cursor = page.reply.next;
    withheld = page.withheld;
  }
  const heading = ['SESSION', 'LAST ACTIVE', 'ROWS', 'DIRECTORY', filters.grep ? 'MATCH' : 'TITLE'];
  const cells = sessions.map((one) => [
    one.session,
    moment(one.lastTime),
    one.rows,
    one.cwd ?? '-',
    one.match?.text ?? one.title ?? '-',
  ]);
  output.result(sessions, () =>
    table(heading, cells, 'No sessions match. "weir import" records what is new.'),
  );
  noteWithheld(output, withheld, filters.includeLocalOnly);
}
