import { homedir, hostname, userInfo } from 'node:os';
import type { Machine } from '../settings';

export function thisMachine(weirHome: string, transcriptRoots: string[]): Machine {
  return { name: hostname(), userHome: homedir(), weirHome, transcriptRoots };
}

export function userName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container can run under a user id that has no name.
    return 'owner';
  }
}
