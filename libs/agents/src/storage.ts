/** The ways in which clients store sessions, each with the paths of its files. Capture has a source for each. */
export const STORAGES = { 'json-lines': /\.(jsonl|ndjson)(\.gz|\.zst)?$/i };

export type Storage = keyof typeof STORAGES;

/** Undefined if the path is not that of a transcript. */
export function storageOf(path: string): Storage | undefined {
  return (Object.keys(STORAGES) as Storage[]).find((storage) => STORAGES[storage].test(path));
}
