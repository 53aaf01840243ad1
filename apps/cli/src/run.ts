import { Command, CommanderError } from 'commander';
import { addAccessCommands } from './commands/access';
import { addAuditCommand } from './commands/audit';
import { Context, type GlobalOptions } from './context';
import { addControlsCommand } from './commands/controls';
import { addCredentialCommands } from './commands/credentials';
import { noteDamageAfterReads } from './commands/damage-note';
import { addDataKeyCommands } from './commands/data-key';
import { withExamples } from './commands/define';
import { addDoctorCommand } from './commands/doctor';
import { addEraseCommand } from './commands/erase';
import { addOpenCommand } from './commands/open';
import { addPolicyCommands } from './commands/policy';
import { addReceiptsCommands } from './commands/receipts';
import { addReplayCommand } from './commands/replay';
import { addRestoreCommands } from './commands/restore';
import { addRetentionCommands } from './commands/retention';
import { addRowsCommand } from './commands/rows';
import { addRunCommands } from './commands/run';
import { addServeCommands } from './commands/serve';
import { addSessionsCommand } from './commands/sessions';
import { addSinkCommands } from './commands/sink';
import { addStatusCommand } from './commands/status';
import { addSyncCommands } from './commands/sync';
import { addUsageCommand } from './commands/usage';
import { exitStatusOf, toProblem, wrongUsage } from './failures';
import { Output } from './terminal/output';
import { VERSION } from './version';

const GETTING_STARTED = ['policy set ~/diary local-only', 'sync --to ~/agent-archive'];

/** Runs one command line to its end, and gives the exit status. */
export async function run(args: string[]): Promise<number> {
  const options = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  const output = new Output(options.includes('--json'));
  const { program, context } = newCommandLine(output);

  const fail = (error: unknown): void => {
    const problem = error instanceof CommanderError ? fromCommander(error) : toProblem(error);
    if (!problem) return;
    output.fail(problem);
    context.exitStatus = exitStatusOf(problem);
  };
  await program.parseAsync(args, { from: 'user' }).catch(fail);
  await context.close().catch(fail);
  await output.flush().catch(fail);
  return context.exitStatus;
}

export function newCommandLine(output: Output): { program: Command; context: Context } {
  const program = withExamples(newProgram(output), GETTING_STARTED);
  const context = new Context(output, () => program.opts<GlobalOptions>());
  addCommands(program, context);
  noteDamageAfterReads(program, context);
  return { program, context };
}

function newProgram(output: Output): Command {
  let help = '';
  const program = new Command('weir')
    .description('Records what AI agents do and delivers it to storage you own, without what is private.')
    .option('--json', 'print one JSON value, and nothing else, on standard output')
    .option('--workspace <name>', 'act in this workspace')
    .option('-y, --yes', 'do not ask for confirmation')
    .option('-V, --version', 'show the version')
    .helpOption('-h, --help', 'show help')
    .helpCommand('help [command]', 'show help for a command')
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ writeOut: (text) => (help += text), outputError: () => undefined })
    .exitOverride((error) => {
      if (error.exitCode === 0) output.result({ help }, () => help.trimEnd().split('\n'));
      throw error;
    });
  return program.on('option:version', () => {
    output.result({ version: VERSION }, () => [VERSION]);
    throw new CommanderError(0, 'commander.version', VERSION);
  });
}

function addCommands(program: Command, context: Context): void {
  addSyncCommands(program, context);
  addOpenCommand(program, context);
  addSinkCommands(program, context);
  addPolicyCommands(program, context);
  addSessionsCommand(program, context);
  addRowsCommand(program, context);
  addUsageCommand(program, context);
  addRunCommands(program, context);
  addReceiptsCommands(program, context);
  addStatusCommand(program, context);
  addDoctorCommand(program, context);
  addCredentialCommands(program, context);
  addEraseCommand(program, context);
  addAccessCommands(program, context);
  addRetentionCommands(program, context);
  addControlsCommand(program, context);
  addAuditCommand(program, context);
  addServeCommands(program, context);
  addReplayCommand(program, context);
  addRestoreCommands(program, context);
  addDataKeyCommands(program, context);
}

/** Commander also throws when it has shown help, which is no failure. */
function fromCommander({
  exitCode,
  code,
  message,
}: CommanderError): ReturnType<typeof wrongUsage> | undefined {
  if (exitCode === 0) return undefined;
  if (code === 'commander.help') return wrongUsage('Name one of the commands.');
  const fault = message.replace(/^error: /, '').replaceAll('\n', ' ');
  return wrongUsage(`${fault}${/[.)]$/.test(fault) ? '' : '.'} Add --help to see the usage.`);
}
