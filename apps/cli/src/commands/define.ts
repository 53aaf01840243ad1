import type { Command } from 'commander';
import { columnsOf, fill } from '../terminal/width';
import { REMARKS } from './remarks';

const PIPED_HELP_WIDTH = 80;
const EXAMPLES = new WeakMap<Command, string[]>();

/** Adds a command whose help ends with its remarks and examples. */
export function define(parent: Command, usage: string, description: string, ...examples: string[]): Command {
  return withExamples(parent.command(usage).description(description), examples);
}

export function withExamples(command: Command, examples: string[]): Command {
  EXAMPLES.set(command, examples);
  return command.addHelpText('after', () => {
    const remarks = remarksOf(command);
    const width = process.stdout.isTTY ? columnsOf(process.stdout) : PIPED_HELP_WIDTH;
    return [
      ...(remarks ? ['', ...fill(remarks.split(' '), width)] : []),
      '',
      `Example${examples.length > 1 ? 's' : ''}:`,
      ...examplesOf(command).map((example) => `  ${example}`),
    ].join('\n');
  });
}

export function examplesOf(command: Command): string[] {
  return (EXAMPLES.get(command) ?? []).map((example) => `weir ${example}`);
}

export function remarksOf(command: Command): string | undefined {
  return REMARKS[commandWords(command)];
}

/** What follows "weir" to name the command. */
export function commandWords(command: Command): string {
  return command.parent ? `${commandWords(command.parent)} ${command.name()}`.trim() : '';
}
