import { Writable } from 'node:stream';
import { Problem } from '@weir/shared/contracts/problems';
import { wrongUsage } from '../failures';
import { printable } from './text';

const MAX_INPUT_BYTES = 64 * 1024;

/** From standard input, or from a prompt that shows nothing of what is typed. */
export async function readSecret(prompt: string): Promise<string> {
  const secret = (await (process.stdin.isTTY ? typed(prompt) : piped())).trim();
  if (secret === '')
    throw wrongUsage('No secret was given. Pipe it to standard input, or type it when asked.');
  return secret;
}

async function piped(): Promise<string> {
  let input = Buffer.alloc(0);
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    input = Buffer.concat([input, chunk]);
    if (input.length > MAX_INPUT_BYTES) throw wrongUsage('Standard input is too long to be a secret.');
  }
  return input.toString();
}

async function typed(prompt: string): Promise<string> {
  const { createInterface } = await import('node:readline');
  const nowhere = new Writable({ write: (_chunk, _encoding, done) => done() });
  const terminal = createInterface({ input: process.stdin, output: nowhere, terminal: true, historySize: 0 });
  process.stderr.write(`${printable(prompt)}: `);
  return new Promise<string>((resolve, reject) => {
    terminal.once('line', resolve);
    terminal.once('close', () => reject(new Problem(409, 'cancelled', 'Cancelled. Nothing was changed.')));
  }).finally(() => {
    terminal.close();
    process.stderr.write('\n');
  });
}
