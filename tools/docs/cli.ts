import type { Command } from 'commander';
import { examplesOf, remarksOf, commandWords } from '../../apps/cli/src/commands/define';
import { newCommandLine } from '../../apps/cli/src/run';
import { Output } from '../../apps/cli/src/terminal/output';
import { table } from './table';

export const CLI_PAGE = 'docs/reference/cli.md';

const MARKER =
  '<!-- From here on, "npm run docs" writes this page from the commands in apps/cli/src/commands. -->';

/** The pages that say more, by command. */
export const FURTHER_READING: Record<string, string> = {
  sync: '[importing](importing.md), [watching](importing.md#watching)',
  import: '[importing](importing.md), [ATIF](atif.md)',
  open: '[the console](console.md)',
  sink: '[sinks](sinks.md)',
  policy: '[privacy rules](privacy.md), [held sessions](exposure.md)',
  sessions: '[queries](queries.md)',
  rows: '[queries](queries.md)',
  usage: '[usage](usage.md)',
  run: '[runs](runs.md)',
  receipts: '[receipts](receipts.md)',
  token: '[tokens](api.md#workspaces-and-tokens)',
  serve: '[the HTTP API](api.md), [settings](settings.md)',
  credential: '[the vault](vault.md)',
  vault: '[the vault](vault.md)',
  erase: '[erasure](erasure.md)',
  workspace:
    '[quotas](limits.md#quotas), [own exporters](scaling.md#a-tenants-own-exporters), [on Kubernetes](kubernetes.md#a-workspaces-own-exporters)',
  retention: '[retention](retention.md)',
  controls: '[data controls](data-controls.md)',
  audit: '[audit](audit.md#audit)',
  replay: '[replay](audit.md#replay)',
  doctor: '[recovery](recovery.md#damaged-rows)',
  migrate: '[upgrades](upgrades.md)',
  backup: '[backing up](../guides/back-up.md)',
  restore: '[restores](restore.md), [recovery](recovery.md)',
  'data-key': '[keys](keys.md)',
};

export function newProgram(): Command {
  return newCommandLine(new Output(false)).program;
}

/** Each before its own subcommands. */
export function everyCommand(command: Command): Command[] {
  return [command, ...command.commands.flatMap(everyCommand)];
}

/** Keeps what stands before the marker in `page`, and writes the reference after it. */
export function cliPage(page: string): string {
  const [prose] = page.split(MARKER);
  const { commands } = newProgram();
  const index = commands.map((command) => {
    const name = command.name();
    return [`[\`${name}\`](#${name})`, plain(command.description()), FURTHER_READING[name] ?? ''];
  });
  const blocks = [
    `${prose}${MARKER}`,
    '## Commands',
    table(['command', 'does', 'more in'], index),
    ...commands.flatMap(section),
  ];
  return `${blocks.join('\n\n')}\n`;
}

function section(group: Command): string[] {
  const commands = everyCommand(group).filter((command) => command.commands.length === 0);
  const examples = ['```sh', ...commands.flatMap(examplesOf), '```'].join('\n');
  return [`### ${group.name()}`, commands.flatMap(listItem).join('\n'), examples];
}

function listItem(command: Command): string[] {
  const help = command.createHelp();
  const inputs = [
    ...command.registeredArguments
      .filter(({ description }) => description)
      .map((argument) => [argument.name(), help.argumentDescription(argument)] as const),
    ...command.options
      .filter(({ hidden }) => !hidden)
      .map(
        (option) =>
          [option.flags, help.optionDescription(option) + (option.mandatory ? ' (required)' : '')] as const,
      ),
  ].map(([term, meaning]) => `  - \`${term}\`: ${plain(meaning)}`);
  const usage = `${commandWords(command)} ${command.usage().replace('[options]', '').trim()}`.trim();
  return [
    `- **\`${usage}\`**: ${plain(`${command.description()}. ${remarksOf(command) ?? ''}`).trim()}`,
    ...inputs,
  ];
}

/** Help is plain text, with commands in quotes. */
function plain(text: string): string {
  return text
    .replace(/[<*_]/g, '\\$&')
    .replace(/"(weir [^"]+)"|--[a-z-]+/g, (option, line?: string) => `\`${line ?? option}\``);
}
