import { type Detector, MARKER } from '../detector';
import { SLASH, matchAt } from '../escaped-text';
import { isPlaceholder } from '../values/placeholders';
import { looksSecret } from '../values/secret-look';

const KIND = 'url-password';
const NOT_IN_URL = String.raw`\x00-\x20"\\<>\x60`;
const ESCAPED = String.raw`\\+u(?!00[01]|002[02])[0-9a-fA-F]{4}`;
const USER = String.raw`(?:${MARKER}|\$\{\w{1,64}\}|[^${NOT_IN_URL}'/?#:[@]{0,128})`;
const PASSWORD = `(?:[^${NOT_IN_URL}/?#]|${ESCAPED}){1,2048}`;
// People do paste passwords with `/`, `?` or `#` unencoded; a port and a path must not pass for one.
const UNENCODED_PASSWORD = String.raw`(?!\d*(?:${SLASH}|[?#]))(?:[^${NOT_IN_URL}'@,]|\\+/|${ESCAPED}){1,128}`;

const USER_INFO = new RegExp(
  String.raw`:${SLASH}${SLASH}(?:${USER}(?:@[\w.-]{1,64})?:(${PASSWORD})|${USER}:(${UNENCODED_PASSWORD}))(?=@[^\s"@])`,
  'y',
);
const TOKEN_AS_USER = new RegExp(
  String.raw`(?<=https?):${SLASH}${SLASH}([\w-]{20,200})(?=(?::(?:x-oauth-basic)?)?@\w)`,
  'y',
);
const PORT_THEN_TEXT = /^\d{1,5}[,;)'|\]]/;
/** What manuals write where the password goes. */
const NAMES_ITSELF =
  /^(?:(?:my|the|db|user)?[_-]?(?:pass(?:word|wd)?|pwd?|secret|token)|x-oauth-basic|[a-z]|\[.*)$/i;

/** Go's MySQL driver and Oracle's tools take credentials with no scheme before them. */
const BEFORE_ADDRESS = /(?<=\w:([^\0- "'\\:\x60]{1,128}))@(?:tcp|unix)\(/y;

export const urlPasswords: Detector[] = [
  {
    keywords: ['://', ':\\/', ':\\\\'],
    read(text, at) {
      const user = matchAt(text, at, TOKEN_AS_USER);
      const match = user && looksSecret(user[1]!, 'random') ? user : matchAt(text, at, USER_INFO);
      if (!match) return undefined;
      const password = match[1] ?? match[2]!;
      if (isPlaceholder(password) || PORT_THEN_TEXT.test(password) || NAMES_ITSELF.test(password))
        return undefined;
      const end = at + match[0].length;
      return [{ start: end - password.length, end, kind: KIND }];
    },
  },
  {
    keywords: ['@tcp(', '@unix('],
    read(text, at) {
      const password = matchAt(text, at, BEFORE_ADDRESS)?.[1];
      return password && looksSecret(password, 'words')
        ? [{ start: at - password.length, end: at, kind: KIND }]
        : undefined;
    },
  },
];
