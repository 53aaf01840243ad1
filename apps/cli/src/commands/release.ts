import type { Command } from 'commander';
import type { ExportResult, ReleasePreview, SinkInfo } from '@weir/shared/contracts/api';
import { shellWord } from '@weir/shared/contracts/wording';
import { describeFailure, describeWithheld } from '../reports/export-report';
import { describeHold } from '../reports/held-report';
import { ask, canAsk } from '../terminal/ask';
import { withProgress } from '../terminal/progress';
import { counted } from '../terminal/text';
import type { Context } from '../context';
import { define } from './define';

type Preview = Omit<ReleasePreview, 'ticket'>;

interface Backfill {
  sink: string;
  sent: number;
  /** Those that the sink has withheld, and that a backfill would still send. */
  left: number;
  failed: ExportResult['failed'];
}

export function addReleaseCommand(policy: Command, context: Context): void {
  define(policy, 'release', "let go a session's held rows", 'policy release --session 5f0c2a1e')
    .requiredOption('--session <id>', 'a session, with its sub-agents and forks; the start of its id will do')
    .action(({ session }: { session: string }) => release(context, session));
}

async function release(context: Context, id: string): Promise<void> {
  const { api, output } = context;
  const previewing = api.call('previewRelease', { id });
  const { ticket, ...preview } = await withProgress(output, previewing, 'Previewing...');
  const { session, rows } = preview;
  if (rows === 0) {
    return output.result({ ...preview, backfills: [] }, () => [
      `Session ${session} has no rows that a release would let go.`,
      ...describeStaying(preview),
    ]);
  }

  output.notes(describePreview(preview));
  await context.confirm(`Release ${counted(rows, 'row')} to every sink? What is sent cannot be taken back.`);
  await api.call('releaseSession', { id: session, ticket });
  output.say([`Released ${counted(rows, 'row')}. Later rows of the session may be held again.`]);

  const sessions = preview.sessions.map((one) => one.session);
  const backfills: Backfill[] = [];
  for (const sink of await api.call('listSinks', {}))
    backfills.push(...(await offerBackfill(context, sink, sessions)));
  output.result({ ...preview, backfills }, () => []);
}

function describePreview(preview: Preview): string[] {
  const causes = preview.sessions.flatMap(({ because }) => because);
  const isExposed = causes.some(({ reason }) => reason === 'after-private');
  const { session: first } = preview.sessions[0]!;
  return [
    ...preview.sessions.flatMap(({ session, rows, because }) => [
      `Session ${session}${session === preview.session ? '' : ', a sub-agent or fork,'} has ${counted(rows, 'held row')}:`,
      ...because.map((hold) => `  ${describeHold(hold)}`),
    ]),
    ...describeStaying(preview),
    `${isExposed ? 'A model may repeat what it saw.' : 'Weir cannot tell whether held rows are private.'} ` +
      `To read them first: weir rows --session ${shellWord(first)} --include-local-only`,
  ];
}

function describeStaying({ staying }: Preview): string[] {
  const rows = Object.values(staying).reduce((sum, count) => sum + count, 0);
  return rows > 0 ? [`A release leaves ${describeWithheld(rows, staying)}.`] : [];
}

/** Gives nothing for a sink that has withheld none of it. One that has yet to reach the rows sends them unasked. */
async function offerBackfill(
  context: Context,
  { name, paused }: SinkInfo,
  sessions: string[],
): Promise<Backfill[]> {
  const { api, output } = context;
  const waiting = new Map<string, number>();
  for (const session of sessions) {
    const { rows } = await api.call('previewBackfill', { name, session });
    if (rows > 0) waiting.set(session, rows);
  }
  const left = (): number => [...waiting.values()].reduce((sum, rows) => sum + rows, 0);
  if (waiting.size === 0) return [];

  const question = `Sink ${name} withheld ${counted(left(), 'row')} that may now go. Send them?`;
  const isAgreed = !paused && (context.options().yes || (canAsk() && (await ask(question))));
  const backfill: Backfill = { sink: name, sent: 0, left: 0, failed: [] };
  for (const session of isAgreed ? [...waiting.keys()] : []) {
    const sending = api.call('backfillSink', { name, session });
    const { rows, failed } = await withProgress(output, sending, 'Sending...');
    backfill.sent += rows;
    backfill.failed = failed;
    if (failed.length > 0) break;
    waiting.delete(session);
  }

  if (backfill.sent > 0) output.say([`Sent ${counted(backfill.sent, 'row')} to ${name}.`]);
  for (const failure of backfill.failed) output.note(describeFailure(failure));
  context.failIf(backfill.failed.length > 0);
  if (waiting.size > 0)
    output.note(`To send ${counted(left(), 'row')} to ${name}${paused ? ', once it is resumed' : ' later'}:`);
  for (const session of waiting.keys())
    output.note(`  weir sink backfill ${name} --session ${shellWord(session)}`);
  return [{ ...backfill, left: left() }];
}
