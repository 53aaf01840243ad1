import type { Command } from 'commander';
import type { ErasurePreview, ErasureResult, ErasureTarget } from '@weir/shared/contracts/api';
import { codeOf } from '@weir/shared/contracts/problems';
import { wrongUsage } from '../failures';
import { Home } from '../home/home';
import { databasesSetAside } from '@weir/shared/platform/home';
import { describeErasure } from '../reports/erasure-report';
import { moment, table } from '../terminal/text';
import type { Context } from '../context';
import { define } from './define';
import { serverDirectory } from './server-paths';

interface EraseOptions {
  session?: string;
  dir?: string;
  run?: string;
  actor?: string;
  dryRun?: boolean;
  list?: boolean;
}

interface Erasing {
  /** As the end of "Erase …?". */
  what: string;
  preview(): Promise<ErasurePreview>;
  erase(previewId: string | undefined): Promise<ErasureResult>;
}

/** What has outgrown this many previews, such as a live session, would outgrow the next too. */
const CHANGES_OF_GROWING = 2;
const DRY_RUN = ['--dry-run', 'show what would be erased, and change nothing'] as const;

export function addEraseCommand(program: Command, context: Context): void {
  define(
    program,
    'erase',
    'erase a session, directory, run or actor for good',
    'erase --dir ~/diary --dry-run',
    'erase --session ID --yes',
  )
    .option('--session <id>', 'a session, with its sub-agents and forks')
    .option('--dir <dir>', 'the rows that a rule on this directory would withhold', serverDirectory(context))
    .option('--run <id>', 'an evaluation run')
    .option('--actor <name>', "an actor's rows, runs and name; it revokes their tokens")
    .option(...DRY_RUN)
    .option('--list', 'list past erasures instead')
    .action(({ session, dir, run, actor, dryRun, list }: EraseOptions) => {
      const [target, ...others] = Object.entries({ session, directory: dir, run, actor }).flatMap(
        ([kind, name]) => (name === undefined ? [] : [{ kind, target: name } as ErasureTarget]),
      );
      if (list && !target) return listErasures(context);
      if (list || !target || others.length > 0)
        throw wrongUsage('Give exactly one of --session, --dir, --run, --actor and --list.');
      return carryOut(context, dryRun, {
        what: `the ${target.kind} ${target.target}`,
        preview: () => context.api.call('previewErasure', target),
        erase: (previewId) => context.api.call('erase', { ...target, previewId }),
      });
    });
}

export function addWorkspaceEraseCommand(workspace: Command, context: Context): void {
  define(workspace, 'erase <name>', 'erase a workspace and all that it holds', 'workspace erase acme')
    .option(...DRY_RUN)
    .action((name: string, { dryRun }: EraseOptions) =>
      carryOut(context, dryRun, {
        what:
          name === 'default' ? 'all of the workspace default but its privacy rules' : `the workspace ${name}`,
        preview: () => context.api.call('previewWorkspaceErasure', { name }),
        erase: (previewId) => context.api.call('eraseWorkspace', { name, previewId }),
      }),
    );
}

async function carryOut(context: Context, isDryRun: boolean | undefined, erasing: Erasing): Promise<void> {
  const { output } = context;
  if (isDryRun) {
    const preview = await erasing.preview();
    output.result(preview, () => describeErasure('Would erase', preview));
    return noteSetAside(context);
  }
  const record = await (context.options().yes ? erase(context, erasing) : eraseAsShown(context, erasing));
  output.result(record, () => describeErasure('Erased', record));
  // It succeeds, so that it can be repeated, and so a slip in the name would look like an erasure.
  if (Object.values(record.erased).every((count) => count === 0) && !record.copies.length && !record.revoked)
    output.note(
      `Nothing was found of ${erasing.what}. Unless it has expired or was erased before, check its spelling.`,
    );
  await noteSetAside(context);
}

async function noteSetAside({ output, remoteUrl }: Context): Promise<void> {
  if (remoteUrl) return;
  for (const folder of databasesSetAside((await Home.open()).path))
    output.note(
      `No erasure reaches the old database in ${folder}. Delete that folder if it may hold these rows.`,
    );
}

async function eraseAsShown(context: Context, erasing: Erasing): Promise<ErasureResult> {
  for (let changes = 0; ; changes++) {
    const preview = await erasing.preview();
    context.output.notes(describeErasure('This will erase', preview));
    const keepsGrowing = changes === CHANGES_OF_GROWING;
    await context.confirm(
      keepsGrowing
        ? `It keeps changing. Erase ${erasing.what}, with whatever more arrives before you answer? It cannot be undone.`
        : `Erase ${erasing.what}? It cannot be undone.`,
    );
    try {
      return await erase(context, erasing, keepsGrowing ? undefined : preview.previewId);
    } catch (error) {
      if (codeOf(error) !== 'preview-changed') throw error;
      context.output.note('Nothing was erased, because what matches has changed since that preview.');
    }
  }
}

function erase({ output }: Context, erasing: Erasing, previewId?: string): Promise<ErasureResult> {
  if (process.stderr.isTTY) output.progress('Erasing…');
  return erasing.erase(previewId);
}

async function listErasures({ api, output }: Context): Promise<void> {
  const list = await api.call('listErasures', {});
  const cells = list.map((record) => [
    record.kind,
    moment(record.begunAt),
    moment(record.endedAt, 'under way'),
    record.erased.rows ?? 0,
    record.copies.length,
    record.incomplete ? 'unknown' : (record.unconfirmed?.length ?? 0) + (record.possibleCopies?.length ?? 0),
  ]);
  output.result(list, () =>
    table(
      ['OF', 'BEGUN', 'ENDED', 'ROWS', 'COPIES', 'POSSIBLE COPIES'],
      cells,
      'This workspace has no record of an erasure.',
    ),
  );
}
