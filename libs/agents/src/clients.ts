import { claudeCode } from './claude-code';
import type { Client } from './client';
import { codex } from './codex';

/** To add a client, give it a folder beside these and name it here. */
export const CLIENTS: readonly Client[] = [claudeCode, codex];

const BY_SOURCE = new Map(CLIENTS.map((client) => [client.source, client]));

/** Undefined for a source that is no client's, such as a trajectory's or a sender's own. */
export function clientOf(source: string): Client | undefined {
  return BY_SOURCE.get(source);
}
