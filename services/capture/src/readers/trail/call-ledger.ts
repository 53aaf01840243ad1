import { NONE } from '@weir/agents/json';
import { LRUCache } from 'lru-cache';
import type { Reach } from '../paths/places';

/** Oldest first. */
type SavedShelf = [id: string, reach: Reach][];

export interface SavedCalls {
  open: SavedShelf;
  answered: SavedShelf;
  background: SavedShelf;
}

const OPEN_CHARS = 32_768;
const ANSWERED_CHARS = 4096;
const BACKGROUND_CHARS = 8192;
const CHARS_PER_ENTRY = 48;

/** What recent calls were about, within a fixed size. Whoever asks for a forgotten call gets undefined. */
export class CallLedger {
  private readonly open: LRUCache<string, Reach>;
  /** Hook output and closing events come after a call's result. */
  private readonly answered: LRUCache<string, Reach>;
  /** By the handle with which a command that is still running is polled. */
  private readonly background: LRUCache<string, Reach>;

  constructor(saved?: SavedCalls) {
    this.open = shelf(OPEN_CHARS, saved?.open);
    this.answered = shelf(ANSWERED_CHARS, saved?.answered);
    this.background = shelf(BACKGROUND_CHARS, saved?.background);
  }

  record(id: string, reach: Reach): void {
    this.answered.delete(id);
    this.open.set(id, reach);
  }

  /** Replaces what is known of a call, without making an answered one wait again. */
  revise(id: string, reach: Reach): void {
    (this.answered.has(id) ? this.answered : this.open).set(id, reach);
  }

  find(id: string | undefined): Reach | undefined {
    return id === undefined ? undefined : (this.open.peek(id) ?? this.answered.peek(id));
  }

  answer(id: string | undefined): Reach | undefined {
    const reach = this.find(id);
    if (id !== undefined && this.open.delete(id)) this.answered.set(id, reach);
    return reach;
  }

  keepRunning(handle: string, reach: Reach): void {
    this.background.set(handle, reach);
  }

  findRunning(handle: string | undefined): Reach | undefined {
    return handle === undefined ? undefined : this.background.get(handle);
  }

  save(): SavedCalls {
    return {
      open: entries(this.open),
      answered: entries(this.answered),
      background: entries(this.background),
    };
  }
}

function shelf(maxSize: number, saved: SavedShelf | undefined): LRUCache<string, Reach> {
  const cache = new LRUCache<string, Reach>({ maxSize, sizeCalculation: sizeInChars });
  for (const [id, reach] of saved ?? NONE) cache.set(id, reach);
  return cache;
}

function entries(cache: LRUCache<string, Reach>): SavedShelf {
  return [...cache.entries()].reverse();
}

export function sizeInChars(reach: Reach, id = ''): number {
  let chars = CHARS_PER_ENTRY + id.length + (reach.cwd?.length ?? 0) + (reach.workdir?.length ?? 0);
  for (const path of reach.touched ?? NONE) chars += path.length + 3;
  for (const path of reach.searched ?? NONE) chars += path.length + 3;
  return chars;
}
