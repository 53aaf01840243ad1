export function wordList(words: string): Set<string> {
  return new Set(words.trim().split(/\s+/));
}

/** The words and numbers of a name or a value, in any style of joining them, in lower case. */
export function wordsOf(text: string): string[] {
  return (text.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? []).map((word) => word.toLowerCase());
}
