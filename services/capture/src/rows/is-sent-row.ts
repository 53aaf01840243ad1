import type { JsonObject } from '../readers/dialect';

export function isSentRow({ source, session, data }: JsonObject): boolean {
  return typeof source === 'string' && typeof session === 'string' && data !== undefined;
}
