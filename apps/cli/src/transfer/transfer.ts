import type {
  ExportPosition,
  ExportResult,
  ImportResult,
  RequestOf,
  SinkFailure,
} from '@weir/shared/contracts/api';
import { type Sources, transcriptFolders } from '../arguments/transcript-folders';
import { wrongUsage } from '../failures';
import { describeExport, describeFailure } from '../reports/export-report';
import { describeImport, describeRejection, describeWarning } from '../reports/import-report';
import { withProgress } from '../terminal/progress';
import { capped, counted, size } from '../terminal/text';
import type { Context } from '../context';

export const NO_SINKS_ADVICE = 'There are no sinks. Add one with "weir sink add NAME TARGET".';

/** Where a sync delivers: to one sink, to all (neither member), or nowhere because its target is unusable. */
export interface SyncTarget {
  sink?: string;
  failure?: SinkFailure;
}

/** The paths that the user named, or else the agents' own folders. */
export function importSources({ remoteUrl }: Context, named: string[]): Sources {
  if (remoteUrl) {
    throw wrongUsage(
      "Only this machine's own Weir reads transcript files, so that private rows never leave it. Unset " +
        'WEIR_URL, and feed the other Weir through a forward sink or POST /v1/rows.',
    );
  }
  return named.length > 0 ? { paths: named, found: false } : { paths: transcriptFolders(), found: true };
}

/** Imports, and tells people how it went. */
export async function runImport(context: Context, request: RequestOf<'importFiles'>): Promise<ImportResult> {
  const { api, output } = context;
  const result = await withProgress(output, api.call('importFiles', request), async () => {
    const { running } = await api.call('importStatus', {});
    if (!running) return 'Importing...';
    return `Importing: ${size(running.bytesRead)} of ${size(running.bytesToRead)}, ${counted(running.rows, 'row')}`;
  });
  output.say(describeImport(result));
  if (request.found && result.files === 0) {
    output.note(`No transcripts were found in ${request.paths.join(', ')}. Name a file or folder to import.`);
  }
  output.notes(capped(result.warnings ?? [], describeWarning));
  output.notes(capped(result.rejected, describeRejection));
  context.failIf(result.rejected.length > 0);
  return result;
}

/** Exports to one sink or to all, and tells people how it went: since `after`, where a server may have been quicker. */
export async function runExport(
  context: Context,
  { sink, failure }: SyncTarget,
  after?: ExportPosition,
): Promise<ExportResult> {
  if (failure) return reportExport(context, nothingExported([failure]));
  const { api, output } = context;
  const result = await withProgress(output, api.call('exportRows', { sink, after }), async () => {
    const { sinks } = await api.call('status', {});
    const served = sinks.filter(({ name, state }) => state !== 'paused' && (sink ?? name) === name);
    return `Exporting: ${counted(
      served.reduce((sum, { backlog }) => sum + backlog, 0),
      'row',
    )} to go`;
  });
  reportExport(context, result);
  const mayHaveNoSinks = sink === undefined && result.rows === 0;
  if (mayHaveNoSinks && (await api.call('listSinks', {})).length === 0) output.note(NO_SINKS_ADVICE);
  return result;
}

export function reportExport(context: Context, result: ExportResult): ExportResult {
  context.output.say(describeExport(result));
  for (const failure of result.failed) context.output.note(describeFailure(failure));
  context.failIf(result.failed.length > 0);
  return result;
}

export function nothingExported(failed: SinkFailure[]): ExportResult {
  return { rows: 0, withheld: 0, bytes: 0, receipts: [], withheldBy: {}, failed, paused: [] };
}
