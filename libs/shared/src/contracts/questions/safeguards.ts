import type { IngestCounts } from '../api';
import type { Workspace } from '../workspace';
import { question } from './question';

// What the services ask of each other to keep the safeguards, and to restore from them.

export const KEEP_TOMBSTONES = question<{ workspaces: Workspace[] }>('capture', 'keep tombstones');
/** Gives the number of rows that it had to remove. */
export const RESTORE_TOMBSTONES = question<{ workspace: Workspace }, number>('capture', 'restore tombstones');
/** Gives false, and keeps nothing, if the database has forgotten a sink. */
export const KEEP_SINKS = question<{ workspace: Workspace }, boolean>('exporter', 'keep sinks');
/** Adds the sinks that were forgotten, and holds them all. */
export const RESTORE_SINKS = question<{ workspace: Workspace }>('exporter', 'restore sinks');

/** A row from a sink's copy, in Weir's own format. */
export interface ReturnedLine {
  actor: string;
  line: string;
}

export const RETURN_ROWS = question<{ workspace: Workspace; lines: ReturnedLine[] }, IngestCounts>(
  'capture',
  'return rows',
);
