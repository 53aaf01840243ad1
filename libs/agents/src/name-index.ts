import type { JsonObject } from './json';

/** A JSON Lines file in a client's folder that gains a line whenever a session is named. */
export interface NameIndex {
  file: string;
  /** The type of a row that holds one of its lines. */
  rowType: string;
  sessionNamedBy(line: JsonObject): string | undefined;
  timeOf(line: JsonObject): unknown;
  /** Why a line that names no session is rejected. */
  fault: string;
}
