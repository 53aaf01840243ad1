import type { Detector } from '../detector';
import {
  BLANK,
  COLOUR,
  type Character,
  EQUALS,
  QUOTE,
  WORD_START,
  isBase64,
  matchAt,
  skip,
} from '../escaped-text';
import { isPlaceholder } from '../values/placeholders';
import { looksRandom } from '../values/randomness';
import { restOfLine, runAt, spanOf, valueAfter } from '../values/read-value';
import { looksSecret } from '../values/secret-look';

const KIND = 'authorization';
const PADDING = String.raw`(?:${BLANK}|${QUOTE}|${COLOUR}|[[\]\x60]){0,8}`;
// The second form is a list of headers: {"name": "Authorization", "value": "…"}.
const SEPARATOR = String.raw`(?:${EQUALS}(?:>|\\+u003e)?|:|,${PADDING}value${PADDING}:|,| )`;
const HEADER = new RegExp(`(?:authorization|api-key)${PADDING}(${SEPARATOR})${PADDING}`, 'iy');
const SCHEME =
  /(?:Bearer|Basic|Token|Bot|Api-?Key|Key|Negotiate|NTLM|SSWS|DPoP|OAuth|SharedKey|AWS|Splunk|[\w-]{1,20}(?:Key|Token))(?: {1,8}|%20)/iy;
const SCHEME_WITH_PARAMETERS = new RegExp(
  String.raw`(?:Digest|OAuth|Token|Signature|Hawk|AWS4-HMAC-SHA256) (?=\w{1,32}${EQUALS}(?!${EQUALS}))`,
  'iy',
);

function isCredential(character: Character): boolean {
  return isBase64(character) || /[_.~:%|!-]/.test(character.value);
}

const headers: Detector = {
  keywords: ['authorization', 'api-key'],
  read(text, at) {
    const match = matchAt(text, at, HEADER);
    if (!match) return undefined;
    const after = at + match[0].length;
    const parameters = skip(text, after, SCHEME_WITH_PARAMETERS);
    if (parameters > after) {
      const list = runAt(text, parameters, restOfLine(text));
      return isPlaceholder(list.head) ? undefined : spanOf(list, KIND);
    }

    const start = skip(text, after, SCHEME);
    const value = runAt(text, start, isCredential);
    if (/^[:\d.+eE-]*$|^:/.test(value.head) && start === after) return undefined;
    const isSecret =
      start > after
        ? looksSecret(value.head, 'password') && (/\d/.test(value.head) || looksRandom(value.head))
        : !/^[, ]$/.test(match[1]!) && looksSecret(value.head, 'random');
    return isSecret ? spanOf(value, KIND) : undefined;
  },
};

export const authorizationHeaders: Detector[] = [
  headers,
  valueAfter({
    keywords: ['bearer ', 'basic '],
    before: new RegExp(
      String.raw`${WORD_START}(?:[Bb]earer (?:${QUOTE} ?[+.] ?${QUOTE})?|Basic (?=[\w+/]{16}))`,
      'y',
    ),
    look: 'random',
    kind: KIND,
    accepts: isCredential,
  }),
];
