/** A secret's place in the text. It splits no escape, and holds no quote that ends a JSON string. */
export interface SecretSpan {
  start: number;
  end: number;
  kind: string;
  /** Goes around the marker, where it takes the place of a JSON number. */
  quote?: string;
}

export interface Detector {
  /** Literal text of three characters or more, in any letter case. `read` is called only where one occurs. */
  keywords: string[];
  /** The secrets that the keyword at `at` gives away. Work past the last of them is bounded, so time is linear. */
  read: (text: string, at: number) => SecretSpan[] | undefined;
}

export const MARKER = String.raw`\[redacted:[a-z-]{1,40}\]`;

export function markerFor(kind: string): string {
  return `[redacted:${kind}]`;
}
