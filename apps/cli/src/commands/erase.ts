import type { Command } from 'commander';
import type { ErasurePreview, ErasureResult, ErasureTarget } from '@weir/shared/api';
import { absolutePath } from '../arguments/paths';
import { wrongUsage } from '../failures';
import { capped, counted, grouped, moment, table } from '../terminal/text';
import type { Context } from './context';
import { define } from './define';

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
  erase(): Promise<ErasureResult>;
}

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
    .option('--dir <dir>', 'the rows that a rule on this directory would withhold', absolutePath)
    .option('--run <id>', 'an evaluation run')
    .option('--actor <name>', "an actor's rows and runs, and their name")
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
        erase: () => context.api.call('erase', target),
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
        erase: () => context.api.call('eraseWorkspace', { name }),
      }),
    );
}

async function carryOut(context: Context, isDryRun: boolean | undefined, erasing: Erasing): Promise<void> {
  const { output } = context;
  if (isDryRun || !context.options().yes) {
    const preview = await erasing.preview();
    if (isDryRun) return output.result(preview, () => describe('Would erase', preview));
    for (const line of describe('This will erase', preview)) output.note(line);
    await context.confirm(`Erase ${erasing.what}? It cannot be undone.`);
  }
  if (process.stderr.isTTY) output.progress('Erasing…');
  const record = await erasing.erase();
  output.result(record, () => describe('Erased', record));
  // It succeeds, so that it can be repeated, and so a slip in the name would look like an erasure.
  if (Object.values(record.erased).every((count) => count === 0))
    output.note(`Nothing was found of ${erasing.what}. Unless it was erased before, check its spelling.`);
}

function describe(
  verb: string,
  { erased, directories = [], afterPrivate = [], copies, unconfirmed = [] }: ErasurePreview,
): string[] {
  const { rows = 0, ...others } = erased;
  const objects = (list: typeof unconfirmed, heading: string): string[] =>
    list.length === 0 ? [] : [heading, ...capped(list, ({ sink, location }) => `  ${sink}: ${location}`)];
  return [
    `${verb} ${counted(rows, 'row')}.`,
    ...capped(directories, ({ dir, rows }) => `  ${grouped(rows)} in ${dir ?? 'no directory'}`),
    ...Object.entries(others).map(([name, count]) => `  ${name}: ${grouped(count)}`),
    ...describeLeft(afterPrivate),
    ...objects(copies, 'Weir cannot erase the copies in your storage, which are in:'),
    ...objects(unconfirmed, 'These deliveries were cut short, and may have left copies too:'),
  ];
}

function describeLeft(sessions: NonNullable<ErasureResult['afterPrivate']>): string[] {
  if (sessions.length === 0) return [];
  return [
    'These sessions saw what is in the directory, and their later rows may repeat that. Those are left, and stay withheld:',
    ...capped(sessions, ({ session, rows }) => `  ${session}: ${counted(rows, 'row')}`),
    '"weir erase --session ID" erases the whole of one.',
  ];
}

async function listErasures({ api, output }: Context): Promise<void> {
  const list = await api.call('listErasures', {});
  const cells = list.map(({ kind, begunAt, endedAt, erased, copies }) => [
    kind,
    moment(begunAt),
    moment(endedAt, 'under way'),
    erased.rows ?? 0,
    copies.length,
  ]);
  output.result(list, () =>
    table(['OF', 'BEGUN', 'ENDED', 'ROWS', 'COPIES'], cells, 'Nothing has been erased.'),
  );
}
