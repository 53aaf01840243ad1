import type { Detector, SecretSpan } from '../detector';
import { BLANK, type Character, EQUALS, QUOTE, WORD_START, matchAt, skip } from '../escaped-text';
import { isUnquoted, runAt, valueAfter } from '../values/read-value';
import { looksSecret } from '../values/secret-look';

const KIND = 'cookie';
const HEADER = new RegExp(
  String.raw`(?:cookies?${QUOTE}?\]?(?: ?(?::|${EQUALS}|,)|(?<=--cookie)) ?[[{]?| -b )${QUOTE}?`,
  'iy',
);
const NAME = new RegExp(String.raw`([\w.%$-]{1,80})(?:${EQUALS}|${QUOTE}: ?${QUOTE})`, 'y');
const REST_AND_SEPARATOR = /(?:[^\0- ;"'\\]|\\+[/u]){0,512}; ?/y;
const SIGNS_IN = /sess|sid|auth|token|jwt|login|remember/i;
/** Attributes, and cookies that only count visitors. */
const HARMLESS = /^(?:path|domain|expires|max-age|samesite|_ga.*|_gid|_gcl.*|_fbp|__utm.|_hj.*|ajs_.*)$/i;
const MOST_COOKIES = 64;

function isInCookie(character: Character): boolean {
  return isUnquoted(character) && !';,)'.includes(character.value);
}

const headers: Detector = {
  keywords: ['cookie', ' -b '],
  read(text, from) {
    const spans: SecretSpan[] = [];
    let at = skip(text, from, HEADER);
    for (let count = 0; at > from && count < MOST_COOKIES; count++) {
      const name = matchAt(text, at, NAME);
      if (!name) break;
      const value = runAt(text, at + name[0].length, isInCookie);
      let end = value.start;
      if (!HARMLESS.test(name[1]!) && looksSecret(value.head, SIGNS_IN.test(name[1]!) ? 'token' : 'random')) {
        end = value.end();
        spans.push({ start: value.start, end, kind: KIND });
      }
      at = skip(text, end, REST_AND_SEPARATOR);
      if (at === end) break;
    }
    return spans;
  },
};

export const cookies: Detector[] = [
  headers,
  // The session cookies of common frameworks, wherever they stand.
  valueAfter({
    keywords: ['PHPSESSID', 'JSESSIONID', 'connect.sid', '_session=', 'sessionid='],
    before: new RegExp(
      `(?:PHPSESSID|JSESSIONID|connect.sid|sessionid|(?<=laravel|gitlab|user)_session)${QUOTE}?(?:${EQUALS}|: ?)${QUOTE}?(?![\\d,:}\\]-]+[,}\\] ]|[[{])`,
      'y',
    ),
    look: 'random',
    kind: KIND,
    accepts: isInCookie,
  }),
  // A line of a cookie jar: … secure, expiry, name, value.
  valueAfter({
    keywords: ['TRUE\\', 'FALSE\\'],
    before: new RegExp(
      String.raw`${WORD_START}(?:TRUE|FALSE)${BLANK}\d{1,12}${BLANK}[\w.-]{1,80}${BLANK}`,
      'y',
    ),
    look: 'random',
    kind: KIND,
    accepts: isInCookie,
  }),
];
