import type { Detector } from '../detector';
import { LINE_BREAK, QUOTE, isLetterOrDigit, matchAt } from '../escaped-text';
import { contextAt } from '../named/context';
import { looksSecret } from '../values/secret-look';

const IN_LINE = String.raw`[^\\"]|\\+["t/]`;
const IN_WORD = String.raw`[\w!@#$%^&*+?~=/-]`;
/** A whole word with a digit or a second capital in it. Few words of prose or code are worth a closer look. */
const CANDIDATE = String.raw`(?<=[ "'\x60:=>,(]|\\[nt]| (?:admin|root)/)(?!(?:admin|root)/)(?=[A-Za-z\d])(?=[\w!@#$%^&*+?~-]{0,24}\d)(${IN_WORD}{8,200})(?=[ '\x60,;)<|"]|\\+["nrt]|\.(?!\w))`;
/** The rest of the name's line, and two more lines if that one ends like a prompt or an opening tag. */
const NEARBY = new RegExp(
  String.raw`([a-z]{3,11})(?![\w(./-])(?!"|\\+":| =|(?: [a-z]{1,16}){7} )(?:(?:${IN_LINE}){0,60}?(?<=[:>.]|:\\{0,8}")${LINE_BREAK}{1,2}(?:[\w .-]{1,24}\\+n)?)??(?:${IN_LINE}){0,80}?${CANDIDATE}`,
  'iy',
);
/** A value that has a name of its own is judged by that name. */
const HAS_OTHER_NAME = new RegExp(
  String.raw`(?<=\w(?<!value|content|default|is|created|generated)${QUOTE}?(?: ?= ?|: |:(?=${QUOTE})|=>? ?)${QUOTE}?|sha\d{1,3}[:-]|\b(?:id|commit|hash|version|user|named?|request|trace|duplicate key|for|in|on|of|at|from) ${QUOTE}?\x60?)`,
  'iy',
);

/** Whatever the syntax: a value that could hardly be anything but a secret, soon after a word for one. */
export const nearbyValues: Detector = {
  keywords: [
    'password',
    'passwd',
    'passphrase',
    '_pass',
    '-pass',
    'secret',
    'credential',
    'creds',
    'userpwd',
    'login ',
    'token ',
    'key ',
  ],
  read(text, keyword) {
    const at = isLetterOrDigit(text.charCodeAt(keyword)) ? keyword : keyword + 1;
    const match = matchAt(text, at, NEARBY);
    if (!match) return undefined;
    const [whole, word = '', value = ''] = match;
    const [nameEnd, end] = [at + word.length, at + whole.length];
    const start = end - value.length;
    // Keys and tokens are made by machines, and many a password is.
    if (/^(?:key|token)$/i.test(word) && !looksSecret(value, 'random')) return undefined;
    const isHexPassword = /^passw/i.test(word) && /^[\da-f]{32}$/.test(value);
    if (
      !looksSecret(value, isHexPassword ? 'random' : 'unmistakable') ||
      matchAt(text, start, HAS_OTHER_NAME)
    )
      return undefined;
    const context = contextAt(text, at, { separator: 'prose', nameEnd, valueStart: start });
    if (!context || /^(?:AAAA|GHSA-)/.test(value)) return undefined;
    return [{ start, end, kind: 'secret' }];
  },
};
