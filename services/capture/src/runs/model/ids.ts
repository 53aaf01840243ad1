import { hash } from 'node:crypto';

/** An id for a run or an episode that depends on `parts` alone: a UUID of version 8. */
export function derivedId(...parts: string[]): string {
  return hash('sha256', JSON.stringify(parts)).replace(
    /^(.{8})(.{4})(.{3})(.{3})(.{12}).*/,
    '$1-$2-8$3-8$4-$5',
  );
}
