import type { ReplyOf } from '@weir/shared/contracts/api';
import { leavesTheMachine } from '../arguments/paths';
import { transcriptFolders } from '../arguments/transcript-folders';
import { ask, canAsk } from '../terminal/ask';
import { counted, size } from '../terminal/text';
import type { Context } from '../context';
import { runImport } from './transfer';

/** The transcripts in the agents' own folders that the next plain `weir sync` would record, and no preview shows. */
export type UnrecordedHistory = ReplyOf<'previewImport'>;

export async function unrecordedHistory({ api, remoteUrl }: Context): Promise<UnrecordedHistory | undefined> {
  if (remoteUrl) return undefined;
  const history = await api.call('previewImport', { paths: transcriptFolders() });
  return history.files > 0 ? history : undefined;
}

export function describeHistory({ files, bytes }: UnrecordedHistory): string {
  return `${counted(files, 'transcript')} (${size(bytes)}) of this machine that Weir has yet to read`;
}

export function warningOf(history: UnrecordedHistory): string {
  return (
    `That leaves out ${describeHistory(history)}. "weir sync" would record and send all in them that the ` +
    'rules allow, however old. After "weir import" a preview covers them.'
  );
}

/** Records the history if a person says so. Returns what is still unrecorded. */
export async function offerToRecord(
  context: Context,
  history: UnrecordedHistory | undefined,
  purpose: string,
): Promise<UnrecordedHistory | undefined> {
  if (!history || context.options().yes || !canAsk()) return history;
  const others = (await context.api.call('listSinks', {})).filter(({ paused }) => !paused);
  if (others.length > 0)
    context.output.note(`What is recorded also goes to ${others.map(({ name }) => name).join(', ')}.`);
  if (!(await ask(`Record ${describeHistory(history)} first, ${purpose}?`))) return history;
  await record(context);
  return undefined;
}

/**
 * A sink that starts now skips what is recorded, so the history must be recorded before it is added. That is done
 * unasked only where it sends nothing off this machine that the user's usual sync would not. Returns what is left.
 */
export async function recordBeforeNow(
  context: Context,
  mayAsk: boolean,
): Promise<UnrecordedHistory | undefined> {
  const history = await unrecordedHistory(context);
  if (!history) return undefined;
  const sinks = await context.api.call('listSinks', {});
  const isHarmless =
    history.importedBefore === 'these-paths' ||
    (history.importedBefore === 'nothing' && !sinks.some(({ target }) => leavesTheMachine(target)));
  const purpose = 'so that this sink does not get them';
  if (!isHarmless) return mayAsk ? offerToRecord(context, history, purpose) : history;
  context.output.note(`Recording ${describeHistory(history)} first, ${purpose}.`);
  await record(context);
  return undefined;
}

async function record(context: Context): Promise<void> {
  const { exitStatus } = context;
  await runImport(context, { paths: transcriptFolders(), found: true });
  // A damaged line is told of, but it is no failure of the command, which is about a sink.
  context.exitStatus = exitStatus;
}
