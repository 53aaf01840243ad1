import type { Command } from 'commander';
import type { ListedSession, RequestOf } from '@weir/shared/contracts/api';
import { currentDirectory } from '../arguments/paths';
import { parsePast } from '../arguments/times';
import { wholeNumber } from '../arguments/values';
import type { LeftOutCounts } from '../client/client';
import { describeHold } from '../reports/held-report';
import { counted, moment, table } from '../terminal/text';
import { cutEnd } from '../terminal/width';
import { SOURCE_EXAMPLES } from './client-words';
import type { Context } from '../context';
import { define } from './define';
import { INCLUDE_LOCAL_ONLY, noteWithheld } from './row-filters';
import { serverDirectory } from './server-paths';

const PAGE_SESSIONS = 200;
const TITLE_WIDTH = 76;

type Filters = RequestOf<'listSessions'> & { limit: number };

export function addSessionsCommand(program: Command, context: Context): void {
  define(
    program,
    'sessions',
    'list or search the sessions, newest first',
    'sessions --dir . --grep migration',
    'sessions --held',
  )
    .option('--source <name>', `of this source, such as ${SOURCE_EXAMPLES}`)
    .option('--dir <dir>', 'of this directory, or one beneath it', serverDirectory(context))
    .option('--since <when>', 'from this date or time, or an age such as 7d', parsePast)
    .option('--until <when>', 'before this date, time or age', parsePast)
    .option('--grep <text>', 'holding this plain text, in any letter case')
    .option('--held', 'with rows that "weir policy release" would let go, and why')
    .option('--limit <number>', 'at most this many', wholeNumber(), 20)
    .option(...INCLUDE_LOCAL_ONLY)
    .action((filters: Filters) => printSessions(context, filters));
}

async function printSessions({ api, output }: Context, filters: Filters): Promise<void> {
  const sessions: ListedSession[] = [];
  let leftOut: LeftOutCounts = { withheld: 0 };
  let cursor: string | null | undefined;
  while (cursor !== null && sessions.length < filters.limit) {
    const limit = Math.min(PAGE_SESSIONS, filters.limit - sessions.length);
    const request: Filters = { ...filters, limit, cursor, from: currentDirectory() };
    const page = await api.view('listSessions', request);
    sessions.push(...page.reply.sessions);
    cursor = page.reply.next;
    leftOut = page;
  }
  if (filters.held) {
    output.result(sessions, () => describeHeldSessions(sessions));
    if (cursor !== null) output.note(`These are the newest ${filters.limit}. --limit shows more.`);
    return;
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
  noteWithheld(output, leftOut, filters.includeLocalOnly);
}

function describeHeldSessions(sessions: ListedSession[]): string[] {
  if (sessions.length === 0) return ['No held session matches.'];
  return [
    ...sessions.flatMap(({ session, source, cwd, title, lastTime, held }) => [
      [session, source, lastTime && moment(lastTime), cwd].filter(Boolean).join('  '),
      ...(title ? [`  ${cutEnd(title, TITLE_WIDTH)}`] : []),
      `  ${counted(held!.rows, 'held row')}:`,
      ...held!.because.map((hold) => `    ${describeHold(hold)}`),
      '',
    ]),
    '"weir policy release --session ID" shows what would go, and asks.',
  ];
}
