// Left to themselves, the clients look for updates, send telemetry, and read their user's settings and keys.
import { spawnSync } from 'node:child_process';
import { readlinkSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { basename, dirname } from 'node:path';

/** All that the runner, and so a client, gets of the environment. */
export const CLEAN_ENVIRONMENT = {
  PATH: `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin`,
};

/** The arguments of `unshare` that run a command with loopback alone. All its processes end with it. */
export function isolated(...command: string[]): string[] {
  return [
    ...(process.getuid?.() === 0 ? [] : ['--map-root-user']),
    ...['--net', '--pid', '--mount-proc', '--kill-child'],
    ...['sh', '-c', 'ip link set lo up && exec "$@"', 'sh', ...command],
  ];
}

export function canIsolate(): boolean {
  return spawnSync('unshare', isolated('true'), { env: CLEAN_ENVIRONMENT }).status === 0;
}

export function currentNetwork(): string {
  return readlinkSync('/proc/self/ns/net');
}

export function assertIsolated(home: string, outerNetwork: string): void {
  if (currentNetwork() === outerNetwork || Object.keys(networkInterfaces()).join() !== 'lo') {
    throw new Error('A client runs only in a network namespace of its own, with loopback alone.');
  }
  if (!basename(home).startsWith('weir-test-')) {
    throw new Error(`A client runs only in a scratch home, and ${home} is none.`);
  }
}
