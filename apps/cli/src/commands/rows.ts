import type { Command } from 'commander';
import type { RequestOf } from '@weir/shared/contracts/api';
import { currentDirectory } from '../arguments/paths';
import { wholeNumber } from '../arguments/values';
import { ResumableLines } from '../client/resumable-lines';
import { describeRow } from '../reports/row-report';
import type { Context } from '../context';
import { define } from './define';
import { addRowFilters, INCLUDE_LOCAL_ONLY, noteWithheld } from './row-filters';

export function addRowsCommand(program: Command, context: Context): void {
  const examples = ['rows --dir . --since 7d --grep migration', 'rows --session ID | jq .data'];
  addRowFilters(define(program, 'rows', 'read recorded rows, as JSON Lines when piped', ...examples), context)
    .option('--grep <text>', 'holding this plain text, in any letter case')
    .option('--limit <number>', 'at most this many', wholeNumber())
    .option(...INCLUDE_LOCAL_ONLY)
    .action((filters: RequestOf<'queryRows'>) => printRows(context, filters));
}

async function printRows({ api, output }: Context, filters: RequestOf<'queryRows'>): Promise<void> {
  const lines = new ResumableLines();
  let hasRows = false;
  const print = (block: Buffer): Promise<boolean> => {
    const isFirst = !hasRows;
    hasRows = true;
    if (output.isJson) return output.write(asArrayMembers(block, isFirst));
    return output.write(process.stdout.isTTY ? forPeople(block) : block);
  };

  try {
    const leftOut = await api.stream(
      'queryRows',
      { ...filters, from: currentDirectory() },
      async (body, leftOut) => {
        for await (const block of lines.read(body)) if (!(await print(block))) return { withheld: 0 };
        return leftOut;
      },
    );
    if (!hasRows)
      output.result([], () =>
        process.stdout.isTTY ? ['No rows match. "weir import" records what is new.'] : [],
      );
    noteWithheld(output, leftOut, filters.includeLocalOnly);
  } finally {
    if (hasRows && output.isJson) await output.write('\n]\n');
  }
}

/** Latin-1 keeps every byte, and parsing would round big integers and reorder keys. */
function asArrayMembers(block: Buffer, isFirst: boolean): Buffer {
  const members = block.toString('latin1', 0, block.length - 1).replaceAll('\n', ',\n');
  return Buffer.from(`${isFirst ? '[' : ','}\n${members}`, 'latin1');
}

function forPeople(block: Buffer): string {
  const lines = block.toString().split('\n').slice(0, -1);
  return lines.map((line) => `${describeRow(line, process.stdout.columns)}\n`).join('');
}
