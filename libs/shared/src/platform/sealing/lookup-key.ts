import { hash } from 'node:crypto';

/** A fixed-size stand-in for a session or path in a table's key, whatever characters it holds. Hexadecimal. */
export function lookupKey(name: string): string {
  // JSON keeps lone surrogates apart, which UTF-8 would merge.
  return hash('sha256', JSON.stringify(name)).slice(0, 32);
}
