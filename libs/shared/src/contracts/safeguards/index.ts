export const SAFEGUARD_PARTS = [
  'workspaces',
  'rules',
  'erasures',
  'tombstones',
  'sightings',
  'sinks',
] as const;
export type SafeguardPart = (typeof SAFEGUARD_PARTS)[number];

/** By workspace id. */
export type Kept<Value> = Record<string, Value>;

/**
 * A laptop's sealed copy, outside its database, of all that keeps rows from being recorded or delivered. A cluster
 * has none. What each part holds is a storage format: only add to it.
 */
export abstract class Safeguards {
  /** The database is behind the copy, and must not overwrite it. This outlasts a crash. */
  abstract readonly isRestoring: boolean;
  /** The parts that were missing or unreadable when the files were last read, and have not been written since. */
  abstract readonly lacking: readonly SafeguardPart[];
  abstract setRestoring(isRestoring: boolean): void;
  abstract readFiles(): void;
  /** Empty if the part is lacking. */
  abstract read<Value>(part: SafeguardPart): Kept<Value>;
  /** Durable when it returns. Does nothing while restoring. */
  abstract write<Value>(part: SafeguardPart, kept: Kept<Value>): void;

  get<Value>(part: SafeguardPart, workspaceId: string): Value | undefined {
    return this.read<Value>(part)[workspaceId];
  }

  set<Value>(part: SafeguardPart, workspaceId: string, value: Value): void {
    this.write(part, { ...this.read<Value>(part), [workspaceId]: value });
  }
}
