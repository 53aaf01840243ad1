import type { Detector } from '../detector';
import { skip, startsWord } from '../escaped-text';

// Both the header and the claims are JSON objects, and `{"` is `eyJ` in base64.
const CLAIMS = /\.eyJ[\w-]{4}/y;
const REST = /[\w-]*(?:\.[\w-]*)?/y;
const SHORTEST_HEADER = 10;

/** Searching back from the claims reads each run of base64 once, however many `eyJ` it holds. */
function startOfHeader(text: string, dot: number): number | undefined {
  let start: number | undefined;
  for (let at = dot - 1; /[\w-]/.test(text.charAt(at)); at--) {
    if (dot - at >= SHORTEST_HEADER && text.startsWith('eyJ', at) && startsWord(text, at)) start = at;
  }
  return start;
}

export const jwts: Detector = {
  keywords: ['.eyJ'],
  read(text, at) {
    const claims = skip(text, at, CLAIMS);
    const start = claims > at ? startOfHeader(text, at) : undefined;
    return start === undefined ? undefined : [{ start, end: skip(text, claims, REST), kind: 'jwt' }];
  },
};
