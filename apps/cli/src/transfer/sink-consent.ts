import type { SinkInfo } from '@weir/shared/contracts/api';
import { describePreview } from '../reports/export-report';
import { Refusal } from '../failures';
import { ask, canAsk } from '../terminal/ask';
import { withProgress } from '../terminal/progress';
import type { Context } from '../context';
import { type UnrecordedHistory, warningOf } from './unrecorded-history';

/**
 * A sink that leaves the machine is added paused, so that no row goes before the yes. This shows what it
 * would send, names the history that the preview cannot show, and resumes it on a yes.
 */
export async function seekConsent(
  context: Context,
  sink: SinkInfo,
  history: UnrecordedHistory | undefined,
): Promise<SinkInfo> {
  if (!sink.awaitsConsent) return sink;
  const { api, output, remoteUrl } = context;
  const { name, target } = sink;
  await showPreview(context, name);
  if (history) output.note(warningOf(history));
  if (remoteUrl)
    output.note('That is what the server holds now. Rows that reach it later are sent too, however old.');
  const question = `Send these rows, ${history ? 'those transcripts, ' : ''}and later rows that the rules allow, to ${target}?`;
  if (context.options().yes || (canAsk() && (await ask(question)))) return api.call('resumeSink', { name });

  const why = canAsk() ? '' : ' because there is no terminal to ask on and no --yes';
  output.note(`Sink ${name} is paused${why}. Nothing was sent; "weir sink resume ${name}" starts it.`);
  output.note('Before that, "weir policy review" lets you choose which directories stay here.');
  return sink;
}

async function showPreview({ api, output }: Context, name: string): Promise<void> {
  try {
    const preview = await withProgress(output, api.call('previewSink', { name }), 'Previewing...');
    output.notes(describePreview(preview));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    output.note(`There is no preview of what sink ${name} would send. ${error.message}`);
  }
}
