import type { ExportResult } from '@weir/shared/contracts/api';
import { messageOf } from '@weir/shared/contracts/problems';
import type { Context } from '../context';
import type { TargetOptions } from '../transfer/sink-for-target';
import type { Sources } from '../arguments/transcript-folders';
import { nothingExported } from '../transfer/transfer';
import { describeFailure } from '../reports/export-report';
import { counted } from '../terminal/text';
import { pause, stopSignal, whenAborted } from '../waiting';
import { Follower } from './follower';

const LAST_SYNC_MS = 8000;

/** `sync --watch`: runs until it is told to stop, and then delivers what it still holds. */
export async function watch(context: Context, sources: Sources, target: TargetOptions): Promise<void> {
  const { output } = context;
  const stop = stopSignal();
  const follower = new Follower(context, context.useHome('watch'), sources, target);

  const following = follower.start().then(() => {
    if (!stop.aborted) output.note(`Watching ${sources.paths.join(', ')}. Press Ctrl-C to stop.`);
    return follower.follow(stop);
  });
  await Promise.race([following, whenAborted(stop)]);

  const lastSync = async (): Promise<ExportResult> => {
    await following;
    await follower.finish();
    const { failure } = follower.destination;
    const after = output.isJson ? follower.startedAfter : undefined;
    // Every sink was being served, so every sink is flushed; a paused one stays as it is.
    const result = await context.api.call('exportRows', { after });
    return failure ? { ...result, failed: [...result.failed, failure] } : result;
  };
  const outcome = await Promise.race([
    lastSync().catch(messageOf),
    pause(LAST_SYNC_MS).then(() => 'It was taking too long.'),
  ]);
  if (typeof outcome === 'string')
    output.note(`The last sync was cut short. ${outcome} The next one carries on.`);
  const exported = typeof outcome === 'string' ? nothingExported([]) : outcome;
  for (const failure of exported.failed) output.note(describeFailure(failure));

  const imported = follower.journal.total();
  output.result({ import: imported, export: exported }, () => [
    `Stopped, after importing ${counted(imported.rows, 'row')}.`,
  ]);
  context.exitStatus = 0;
}
