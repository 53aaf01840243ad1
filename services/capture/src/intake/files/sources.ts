import { type Storage, storageOf } from '@weir/agents/storage';
import { JsonLinesSource } from '../json-lines/json-lines-source';
import type { TranscriptSource } from '../sources/reading';

const SOURCES: Record<Storage, TranscriptSource> = { 'json-lines': new JsonLinesSource() };

/** A file that the user names is read as JSON Lines, if its name says nothing else. */
export function sourceOf(path: string): TranscriptSource {
  return SOURCES[storageOf(path) ?? 'json-lines'];
}
