export const TRANSCRIPT_NAME = /\.(jsonl|ndjson)(\.gz|\.zst)?$/i;

/** Whichever separator the path has. */
export function lastName(path: string): string {
  return path.split(/[\\/]/).at(-1)!;
}
