import { Problem } from '@weir/shared/contracts/problems';

/** A page of rows ends once it holds this much. A row is never cut. */
export const PAGE_TEXT_BYTES = 2 * 1024 * 1024;

export function invalidCursor(): Problem {
  return new Problem(400, 'invalid-cursor', 'That is no cursor. Give the "next" of the page before.');
}

/** Parses a cursor that counts the items before the page. */
export function countIn(cursor = '0'): number {
  if (!/^\d{1,9}$/.test(cursor)) throw invalidCursor();
  return Number(cursor);
}
