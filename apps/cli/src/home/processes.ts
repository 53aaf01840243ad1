import { readFileSync } from 'node:fs';
import { codeOf } from '@weir/shared/contracts/problems';
import { orNothing } from '../failures';

/** Where Node and the script stand in `node /usr/local/bin/weir sync`. */
const WEIR_PROGRAM = /^.*?[\\/ ]weir(\.js)?(?= |$)/;
const LONGEST_COMMAND = 120;

/** By a signal such as Ctrl-Z's, or by a debugger. Windows does not say, so there it is always false. */
export async function isSuspended(pid: number): Promise<boolean> {
  // The state follows the program's name, which is in brackets and may hold any character.
  const state =
    process.platform === 'linux' ? fromProc(pid, 'stat').replace(/^.*\) /s, '') : await ps(pid, 'stat');
  return /^t/i.test(state);
}

/** Asked of the system, because a command line may name what must not be stored. */
export async function commandLineOf(pid: number): Promise<string> {
  const line =
    process.platform === 'linux' ? fromProc(pid, 'cmdline').replaceAll('\0', ' ') : await ps(pid, 'command');
  const command = line.trim().replace(WEIR_PROGRAM, 'weir') || 'weir';
  return command.length > LONGEST_COMMAND ? `${command.slice(0, LONGEST_COMMAND)}...` : command;
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

function fromProc(pid: number, name: string): string {
  return orNothing(() => readFileSync(`/proc/${pid}/${name}`, 'utf8')) ?? '';
}

async function ps(pid: number, column: string): Promise<string> {
  if (process.platform === 'win32') return '';
  const { execFile } = await import('node:child_process');
  return new Promise((resolve) =>
    execFile('/bin/ps', ['-ww', '-o', `${column}=`, '-p', String(pid)], (_, text) => resolve(text.trim())),
  );
}
