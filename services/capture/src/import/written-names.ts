import type { Subject } from '@weir/shared/privacy';
import type { Scope } from '@weir/shared/segments';
import { redact } from '../redaction/redact';

const MARKER = '[redacted:';
const WORD = /[^\s"'`\\/]+/g;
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

  constructor(saved?: SavedNames) {
    this.words = new Map(saved?.words);
    this.cwd = saved?.cwd;
  }

  /** `secrets` gives the line with and without them, if it had any. */
  restore(scope: Scope, secrets: { original: Buffer; redacted: Buffer } | undefined): void {
    if (!secrets && this.words.size === 0) return;
    const marked = [scope.cwd ?? '', ...(scope.paths ?? [])].filter((path) => path.includes(MARKER));
    if (marked.length === 0) return;
    const original = secrets?.original.toString();
    if (secrets) this.learn(marked, original!, secrets.redacted.toString());
    if (scope.cwd?.includes(MARKER)) scope.cwd = this.cwdOf(scope.cwd, original);
    scope.paths &&= scope.paths.flatMap((path) => this.spellingsOf(path) as Subject[]);
  }

  save(): SavedNames | undefined {
    return this.words.size > 0 ? { words: [...this.words], cwd: this.cwd } : undefined;
  }

  private learn(paths: string[], original: string, redacted: string): void {
    const [wanted, kept] = [new Set(paths.join(' ').match(WORD)), new Set(redacted.match(WORD))];
    for (const word of new Set(original.match(WORD))) {
      const marked = kept.has(word) ? word : redact(word);
      if (marked === word || !wanted.has(marked)) continue;
      const known = this.words.get(marked);
      if (known === null || (!known && this.words.size === MAX_MARKED_WORDS)) continue;
      const written = [...new Set([...(known ?? []), word])];
      this.words.set(marked, written.length > MAX_SPELLINGS ? null : written);
    }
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
    return written?.map((word) => path.replace(marked[0]!, () => word)) ?? [path];
  }
}
