import { NONE } from '../../json';
import { LRUCache } from 'lru-cache';
import type { Call, OutputLayout } from '../paths/places';

/** Oldest first. */
type SavedEntries = [id: string, call: Call][];

export interface SavedCalls {
  open: SavedEntries;
  answered: SavedEntries;
  background: SavedEntries;
  shown?: SavedEntries;
}

const OPEN_CHARS = 32_768;
const ANSWERED_CHARS = 4096;
const BACKGROUND_CHARS = 8192;
const SHOWN_CHARS = 131_072;
const CHARS_PER_ENTRY = 48;

/** The places of recent tool calls, by id, within a fixed size. A forgotten call gives undefined. */
export class CallLedger {
  private readonly open: LRUCache<string, Call>;
  /** Hook output and closing events come after a call's result. */
  private readonly answered: LRUCache<string, Call>;
  /** By the handle with which a command that is still running is polled. */
  private readonly background: LRUCache<string, Call>;
  /** The places that outputs and sub-agents showed, kept for later lines that repeat them. */
  readonly shown: LRUCache<string, Call>;

  constructor(saved?: SavedCalls) {
    this.open = callCache(OPEN_CHARS, saved?.open);
    this.answered = callCache(ANSWERED_CHARS, saved?.answered);
    this.background = callCache(BACKGROUND_CHARS, saved?.background);
    this.shown = callCache(SHOWN_CHARS, saved?.shown);
  }

  record(id: string, call: Call): void {
    this.answered.delete(id);
    this.open.set(id, call);
  }

  /** Replaces what is known of a call, without reopening an answered one. */
  revise(id: string, call: Call): void {
    (this.answered.has(id) ? this.answered : this.open).set(id, call);
  }

  find(id: string | undefined): Call | undefined {
    return id === undefined ? undefined : (this.open.peek(id) ?? this.answered.peek(id));
  }

  answer(id: string | undefined): Call | undefined {
    const call = this.find(id);
    if (id !== undefined && this.open.delete(id)) this.answered.set(id, call);
    return call;
  }

  isOpen(id: string): boolean {
    return this.open.has(id);
  }

  unanswered(): SavedEntries {
    return entries(this.open);
  }

  keepRunning(handle: string, call: Call): void {
    this.background.set(handle, call);
  }

  findRunning(handle: string | undefined): Call | undefined {
    return handle === undefined ? undefined : this.background.get(handle);
  }

  save(): SavedCalls {
    return {
      open: entries(this.open),
      answered: entries(this.answered),
      background: entries(this.background),
      shown: entries(this.shown),
    };
  }
}

function callCache(maxSize: number, saved: SavedEntries | undefined): LRUCache<string, Call> {
  const cache = new LRUCache<string, Call>({ maxSize, sizeCalculation: sizeInChars });
  for (const [id, call] of saved ?? NONE) cache.set(id, call);
  return cache;
}

function entries(cache: LRUCache<string, Call>): SavedEntries {
  return [...cache.entries()].reverse();
}

export function sizeInChars(call: Call, id = ''): number {
  let chars = CHARS_PER_ENTRY + id.length + (call.cwd?.length ?? 0) + (call.workdir?.length ?? 0);
  if (call.touched) chars += charsOf(call.touched);
  if (call.searched) chars += charsOf(call.searched);
  if (call.listed) chars += charsOf(call.listed);
  for (const layout in call.bases)
    chars += layout.length + charsOf(call.bases[layout as OutputLayout] ?? NONE);
  return chars;
}

function charsOf(paths: readonly string[]): number {
  return paths.reduce((chars, path) => chars + path.length + 3, 0);
}
