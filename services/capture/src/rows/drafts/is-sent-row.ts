import type { JsonObject } from '@weir/agents/json';

export function isSentRow({ source, session, data }: JsonObject): boolean {
  return typeof source === 'string' && typeof session === 'string' && data !== undefined;
}
