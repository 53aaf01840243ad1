import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import type { TakenBack } from '@weir/shared/contracts/api';
import { resolveTyped } from '../arguments/paths';
import { each } from '../arguments/values';
import { ApiClient } from '../client/client';
import { wrongUsage } from '../failures';
import { holdAlone } from '../home/hosted-services';
import { Home } from '../home/home';
import { DATABASE } from '@weir/shared/platform/home';
import { withProgress } from '../terminal/progress';
import { counted } from '../terminal/text';
import { CLIENTS_OWN } from './client-words';
import type { Context } from '../context';
import { define } from './define';
import { isCluster, refuseRemote } from './own-database';
import { importSources, runImport } from '../transfer/transfer';

const GONE = [
  'Only the old database had these, so they are lost:',
  '  Posted rows that no sink can give back, and evaluation runs other than as rows.',
  '  Tokens and credentials. Add a credential again under its old name.',
  '  Releases of held sessions, retention limits, quotas and the audit trail.',
];
const RULES_GONE = [
  'No copy of your rules and erasures could be read, so the default class is local-only, and nothing was imported.',
  'Set the rules and erase again. Then run "weir policy default full", add each sink, and run "weir restore rows".',
];

export function addRebuildCommands(restore: Command, context: Context): void {
  const { output } = context;
  define(restore, 'rebuild', 'make a new database in the place of a lost or damaged one', 'restore rebuild')
    .argument('[path...]', `transcripts to import; with none, ${CLIENTS_OWN}`, each(resolveTyped))
    .action((paths: string[]) => rebuild(context, paths));

  define(restore, 'rows', "take back the rows that only a sink's copy still has", 'restore rows archive')
    .argument('[sink]', 'with none, every sink that can be read back')
    .action(async (sink: string | undefined) => {
      const sinks = await takeBack(context, context.api, sink);
      output.result({ sinks }, () =>
        sinks.length > 0 ? sinks.map(describeTaken) : ['No sink can be read back.'],
      );
    });

  define(restore, 'vault-key', 'make a new vault key in the place of a lost one', 'restore vault-key').action(
    async () => {
      const home = await openOwnHome(context);
      if (existsSync(join(home.path, 'vault.key')))
        await context.confirm('Set vault.key aside? No stored credential opens without it.');
      const setAside = await alone(context, home, ({ replaceVaultKey }) => replaceVaultKey(home.path));
      output.result({ setAside }, () => [
        'vault.key holds a new key. Give each credential its secret again, with "weir credential rotate".',
      ]);
    },
  );
}

async function rebuild(context: Context, paths: string[]): Promise<void> {
  const { output } = context;
  const home = await openOwnHome(context);
  if (existsSync(join(home.path, DATABASE)))
    await context.confirm('Set the database aside, and make a new one with no tokens or credentials?');
  const { setAside, keptRules, unfinished } = await alone(context, home, ({ beginRebuild }) =>
    beginRebuild(home.path),
  );
  if (setAside) output.say([`What there was is now in ${setAside}. Weir neither reads nor deletes it.`]);

  const host = context.useHome('command');
  const clientOf = (workspace: string): ApiClient => new ApiClient(host, workspace);
  const workspaces = await new ApiClient(host, undefined).call('listWorkspaces', {});
  // Transcripts first: only they have the withheld rows, which decide what else is held.
  const imported = keptRules ? await runImport(context, importSources(context, paths)) : null;
  const sinks: (TakenBack & { workspace: string })[] = [];
  for (const { name } of keptRules ? workspaces : []) {
    for (const taken of await takeBack(context, clientOf(name))) sinks.push({ workspace: name, ...taken });
  }
  for (const { workspace, target } of unfinished) await clientOf(workspace).call('erase', target);

  output.result({ setAside, keptRules, import: imported, sinks }, () => [
    ...sinks.map(describeTaken),
    ...GONE,
    ...(keptRules
      ? [
          'The new database has your rules, erasures and sinks.',
          `Every sink is held. Run "weir restore review"${workspaces.length > 1 ? ' in each workspace' : ''}.`,
        ]
      : RULES_GONE),
  ]);
}

async function takeBack(context: Context, api: ApiClient, sink?: string): Promise<TakenBack[]> {
  const taking = api.call('restoreRows', { sink });
  const { sinks } = await withProgress(context.output, taking, "Reading the sinks' copies...");
  context.failIf(sinks.some(({ problem }) => problem));
  return sinks;
}

function describeTaken({ sink, rows, duplicates, ignored, problem }: TakenBack): string {
  const counts = `Took ${counted(rows, 'row')} back from sink ${sink}. Already recorded: ${duplicates}. Erased or ignored: ${ignored}.`;
  return problem ? `${counts} ${problem} Then run "weir restore rows ${sink}".` : counts;
}

function openOwnHome(context: Context): Promise<Home> {
  refuseRemote(context);
  if (isCluster()) throw wrongUsage("This is for a laptop's home. Restore a cluster from its backup.");
  return Home.open();
}

/** For work on the home's files, while no database is open. */
async function alone<Result>(
  { output }: Context,
  home: Home,
  work: (server: typeof import('@weir/server')) => Result,
): Promise<Result> {
  const lock = await holdAlone(home, (text) => output.note(text));
  try {
    return work(await import('@weir/server'));
  } finally {
    lock?.release();
  }
}
