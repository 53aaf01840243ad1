import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { ensureTool } from '../../../tools/run/build';
import type { Client } from './clients/client';
import { CLEAN_ENVIRONMENT, currentNetwork, isolated } from './isolation';
import type { Play, Played, Turn } from './script';

export function runnerProgram(): string {
  return ensureTool('test/clients/harness/runner.ts');
}

/** Has the real client work through the turns, and leave its files in the scratch home. */
export async function play(client: Client, home: string, turns: Turn[]): Promise<Played> {
  const modules = process.env.WEIR_TEST_CLIENTS!;
  const request: Play = { client: client.name, modules, home, turns, outerNetwork: currentNetwork() };
  const running = promisify(execFile)('unshare', isolated(process.execPath, runnerProgram()), {
    env: CLEAN_ENVIRONMENT,
  });
  running.child.stdin!.end(JSON.stringify(request));
  return JSON.parse((await running).stdout) as Played;
}
