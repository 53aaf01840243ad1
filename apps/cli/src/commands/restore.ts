import type { Command } from 'commander';
import type { SinkReview } from '@weir/shared/contracts/api';
import { wrongUsage } from '../failures';
import { describePreview } from '../reports/export-report';
import { withProgress } from '../terminal/progress';
import { capped, counted, moment } from '../terminal/text';
import type { Context } from '../context';
import { define } from './define';
import { holdDatabase, isCluster, refuseRemote } from './own-database';
import { addRebuildCommands } from './rebuild';

export function addRestoreCommands(program: Command, context: Context): void {
  const { output } = context;

  const backup = define(program, 'backup', "get a cluster's database ready for pg_dump", 'backup prepare');
  define(backup, 'prepare', 'let the role weir_backup read every workspace', 'backup prepare').action(
    async () => {
      requireCluster('To back up a laptop, copy WEIR_HOME while no Weir runs.');
      await (await import('@weir/server')).prepareBackup();
      output.result({ role: 'weir_backup' }, () => [
        'Run pg_dump with --role=weir_backup --enable-row-security.',
      ]);
    },
  );

  const restore = define(program, 'restore', 'carry on safely from a backup', 'restore review');
  define(restore, 'prepare', 'create the roles that a dump needs', 'restore prepare').action(async () => {
    requireCluster('To restore a laptop, copy the backup to WEIR_HOME.');
    const roles = await (await import('@weir/server')).prepareRestore();
    output.result({ roles }, () => [`The server has the roles ${roles.join(', ')}. Now run pg_restore.`]);
  });

  define(
    restore,
    'mark',
    'say that the database went back in time, and hold every sink',
    'restore mark',
  ).action(async () => {
    refuseRemote(context);
    const home = await holdDatabase(context);
    const held = await (await import('@weir/server')).markRestored(home);
    output.result({ held }, () => [
      ...held.map(({ workspace, sink }) => `Sink ${sink} of workspace ${workspace} is held.`),
      'New sinks are held too. Run "weir restore review" in each workspace.',
    ]);
  });

  define(
    restore,
    'review',
    'find what held sinks got after the backup, and show what to check',
    'restore review',
  ).action(() => review(context));
  addRebuildCommands(restore, context);
}

function requireCluster(instead: string): void {
  if (!isCluster()) throw wrongUsage(`This is for a cluster, and needs WEIR_DATABASE_URL. ${instead}`);
}

async function review(context: Context): Promise<void> {
  const { api, output } = context;
  const reading = api.call('reviewRestore', {});
  const {
    restoredAt,
    lastRowAt,
    sinks: held,
  } = await withProgress(output, reading, 'Reading the destinations...');
  if (!restoredAt) return output.result({ sinks: [] }, () => ['This workspace has no restore to review.']);

  const sinks = await Promise.all(
    held.map(async (one) => ({
      ...one,
      preview: await api.call('previewSink', { name: one.sink }).catch(() => null),
    })),
  );
  const rules = await api.call('listPolicy', {});
  const erasures = await api.call('listErasures', {});
  const tokens = (await api.call('listTokens', {})).filter(({ revokedAt }) => !revokedAt);
  const credentials = (await api.call('listCredentials', {})).filter(({ revokedAt }) => !revokedAt);
  context.failIf(sinks.some(({ problem }) => problem));
  output.result({ lastRowAt, sinks, rules, erasures, tokens, credentials }, () => [
    `Last row recorded before the hold: ${moment(lastRowAt, 'none')}. Do again whatever the database lacks:`,
    `  Rules: it has ${rules.length}. See "weir policy list".`,
    `  Erasures: it has ${erasures.length}. Rows that were erased otherwise may be back.`,
    `  Tokens that are not revoked: ${tokens.map(({ id, actor }) => `${id} (${actor})`).join(', ') || 'none'}.`,
    `  Credentials that are not revoked: ${credentials.map(({ name }) => name).join(', ') || 'none'}.`,
    '  Sinks that were added, paused or removed, retention limits and pins.',
    ...sinks.flatMap((one) => [
      '',
      ...describeFound(one),
      ...(one.preview
        ? describePreview(one.preview)
        : [`"weir sink preview ${one.sink}" says why it has no preview.`]),
      `To end its hold, run "weir sink resume ${one.sink}".${one.staysPaused ? ' It then stays paused, as it was.' : ''}`,
    ]),
  ]);
}

function describeFound({ sink, isReadBack, problem, found }: SinkReview): string[] {
  if (problem) return [`Sink ${sink} could not be read back, and stays held until it can: ${problem}`];
  if (!isReadBack)
    return [`Sink ${sink} cannot be read back. It may get rows that it has, under the same row ids.`];
  if (found.length === 0) return [`Sink ${sink} has no delivery that the database had forgotten.`];
  const rows = found.reduce((sum, receipt) => sum + receipt.rows, 0);
  return [
    `Sink ${sink} got ${counted(rows, 'row')} in deliveries that the database had forgotten. None is sent again, though the preview may count some.`,
    ...capped(found, ({ location }) => `  ${location}`),
    `On a laptop, "weir restore rows ${sink}" takes back those that the store lacks.`,
  ];
}
