import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { FilePattern } from '@weir/agents/context';
import { LRUCache } from 'lru-cache';
import { type Line, LineSplitter } from '../../rows/lines/line-splitter';
import type { Reach } from '@weir/agents/reading/paths/places';
import { OpenFile, stampOf } from '../sources/open-file';

const CHUNK_BYTES = 256 * 1024;
const TAIL_BYTES = 1024 * 1024;
const SAFE_ID = /^[\w-]{1,128}$/;

/** What one line of a sub-agent's file says of its work. */
export interface AgentLine {
  time: string | null;
  /** Its cwd, and what it showed the model. */
  touched: readonly string[];
  searched: readonly string[];
  endsWork: boolean | undefined;
}

export interface AgentWork {
  places: Reach;
  /** Its file holds all that came before its report. */
  isWhole: boolean;
}

/** A report comes in several lines. Only the lines that tell something are kept. */
const kept = new LRUCache<string, AgentLine[]>({
  maxSize: 200_000,
  sizeCalculation: ({ length }) => length + 1,
});

/** The file that the client would have written near a transcript, if it is there. */
export function findNear(
  transcript: string,
  { folders, ending }: FilePattern,
  ...ids: string[]
): string | undefined {
  if (!ids.every((id) => SAFE_ID.test(id))) return undefined;
  for (const folder of folders.flatMap((relative) => expanded(join(dirname(transcript), relative)))) {
    if (existsSync(join(folder, ending))) return join(folder, ending);
    const name =
      ending.startsWith('-') && existsSync(folder) && readdirSync(folder).find((one) => one.endsWith(ending));
    if (name) return join(folder, name);
  }
  return undefined;
}

function expanded(folder: string): string[] {
  if (basename(folder) !== '*') return [folder];
  const above = dirname(folder);
  return existsSync(above) ? readdirSync(above).map((name) => join(above, name)) : [];
}

/** Whether a transcript has been written as far as a sub-agent's first line: it has a later line, or that agent's mark. */
export function hasReached(path: string, time: string, mark: string | undefined): boolean {
  const file = new OpenFile(path);
  try {
    const tail = file.read(Math.max(0, file.stats.size - TAIL_BYTES), TAIL_BYTES).toString();
    const times = Array.from(tail.matchAll(/"timestamp":"([^"]{24})"/g), ([, one]) => one!);
    return times.some((one) => one >= time) || (mark !== undefined && tail.includes(JSON.stringify(mark)));
  } finally {
    file.close();
  }
}

/** Where a sub-agent had been by the time of its report. */
export function workUntil(
  path: string,
  time: string | null,
  readerOf: (file: OpenFile) => (line: Line) => AgentLine | undefined,
): AgentWork {
  const file = new OpenFile(path);
  try {
    const name = `${path} ${stampOf(file.stats)}`;
    const lines = kept.get(name) ?? linesOf(file, readerOf(file));
    kept.set(name, lines);
    const isBefore = (line: AgentLine): boolean => time === null || line.time === null || line.time <= time;
    // Clocks step backwards, so every line counts up to the last that is early enough.
    const before = lines.slice(0, lines.findLastIndex(isBefore) + 1);
    const hasEnded = before.findLast(({ endsWork }) => endsWork !== undefined)?.endsWork;
    // A report that seems older than all of the work is on another clock.
    const counted = hasEnded ? before : lines;
    return {
      places: {
        touched: [...new Set(counted.flatMap(({ touched }) => touched))],
        searched: [...new Set(counted.flatMap(({ searched }) => searched))],
      },
      isWhole: file.isIdle || before.length < lines.length || hasEnded === true,
    };
  } finally {
    file.close();
  }
}

function linesOf(file: OpenFile, read: (line: Line) => AgentLine | undefined): AgentLine[] {
  const splitter = new LineSplitter();
  const lines: AgentLine[] = [];
  // Not by `chunks`, whose buffer holds the parent's lines.
  for (let at = 0; at < file.stats.size; at += CHUNK_BYTES)
    lines.push(...splitter.push(file.read(at, CHUNK_BYTES)).flatMap((line) => read(line) ?? []));
  return [...lines, ...splitter.end().flatMap((line) => read(line) ?? [])];
}
