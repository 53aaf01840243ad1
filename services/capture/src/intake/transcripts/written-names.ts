import type { Subject } from '@weir/shared/contracts/privacy';
import type { Scope } from '@weir/shared/store/segments';
import { redact } from '../../rows/redaction/redact';

const MARKER = '[redacted:';
const WORD = /(?:\[redacted:[a-z-]{1,40}\]|[^\s"'`\\/:,;()[\]<>|]){1,4096}/g;
const JSON_ESCAPE = /\\(?:u001b\[[\d;]{0,32}m|u[\da-f]{4}|.)/g;
const MAX_MARKED_WORDS = 16;
const MAX_SPELLINGS = 4;

export interface SavedNames {
  /** What each word with a marker was written as. Null where that is too much to keep. */
  words: [marked: string, written: string[] | null][];
  cwd?: [marked: string, written: string];
}

/**
 * A directory may be named like a key. Rows get its marker, but are judged by the name that was written. A marker that
 * cannot be traced stays, and the resolver takes it for any name.
 */
export class WrittenNames {
  private readonly words: Map<string, string[] | null>;
  private cwd: SavedNames['cwd'];
  /** Marked words of the line being read, which may stand for a name that was never learnt. */
  private readonly untraced = new Set<string>();

  constructor(saved?: SavedNames) {
    this.words = new Map(saved?.words);
    this.cwd = saved?.cwd;
  }

  /** For a text that comes with the next line, and is already redacted. */
  noteRedacted(text: string | undefined): string | undefined {
    if (this.words.size > 0 && text?.includes(MARKER))
      for (const word of this.words.keys()) if (text.includes(word)) this.untraced.add(word);
    return text;
  }

  /** `secrets` gives the line with and without them, if it had any. */
  restore(scope: Scope, secrets: { original: Buffer; redacted: Buffer } | undefined): void {
    if (!secrets && this.words.size === 0) return;
    const marked = [scope.cwd ?? '', ...(scope.paths ?? [])].filter((path) => path.includes(MARKER));
    if (marked.length === 0) return this.untraced.clear();
    const original = secrets?.original.toString();
    if (secrets) this.learn(marked, original!, secrets.redacted.toString());
    if (scope.cwd?.includes(MARKER)) scope.cwd = this.cwdOf(scope.cwd, original);
    scope.paths &&= scope.paths.flatMap((path) => this.spellingsOf(path) as Subject[]);
    this.untraced.clear();
  }

  save(): SavedNames | undefined {
    return this.words.size > 0 ? { words: [...this.words], cwd: this.cwd } : undefined;
  }

  private learn(paths: string[], original: string, redacted: string): void {
    const [wanted, kept] = [new Set(paths.join(' ').match(WORD)), wordsOf(redacted)];
    const learnt = new Set<string>();
    for (const word of wordsOf(original)) {
      const marked = kept.has(word) ? word : redact(word);
      if (marked === word || !wanted.has(marked)) continue;
      learnt.add(marked);
      const known = this.words.get(marked);
      if (known === null || (!known && this.words.size === MAX_MARKED_WORDS)) continue;
      const written = [...new Set([...(known ?? []), word])];
      this.words.set(marked, written.length > MAX_SPELLINGS ? null : written);
    }
    for (const word of this.words.keys()) if (kept.has(word) && !learnt.has(word)) this.untraced.add(word);
  }

  private cwdOf(marked: string, original: string | undefined): string {
    const spelt = this.spellingsOf(marked).filter((cwd) =>
      original?.includes(JSON.stringify(cwd).slice(1, -1)),
    );
    if (spelt.length > 0) this.cwd = [marked, spelt.length === 1 ? spelt[0]! : marked];
    return this.cwd?.[0] === marked ? this.cwd[1] : marked;
  }

  private spellingsOf(path: string): string[] {
    const marked = path.includes(MARKER) ? path.match(WORD)!.filter((word) => word.includes(MARKER)) : [];
    const written = marked.length === 1 ? this.words.get(marked[0]!) : undefined;
    const spellings = written?.map((word) => path.replace(marked[0]!, () => word)) ?? [];
    return written && !this.untraced.has(marked[0]!) ? spellings : [...spellings, path];
  }
}

function wordsOf(json: string): Set<string> {
  return new Set(json.replace(JSON_ESCAPE, ' ').match(WORD));
}
