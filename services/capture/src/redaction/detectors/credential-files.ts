import type { Detector } from '../detector';
import { BLANK, MARGIN, NEWLINE, QUOTE, WORD_START } from '../escaped-text';
import { isUnquoted, valueAfter } from '../values/read-value';

const WHITESPACE = `(?:${BLANK}{1,16}|${NEWLINE}${MARGIN})`;
const FIELD = String.raw`(?:[\w.@-]{1,64}|\*)`;

/** Files that keep a password by position, or after a bare word. */
export const credentialFiles: Detector[] = [
  // .netrc
  valueAfter({
    keywords: ['machine ', 'default l'],
    before: new RegExp(
      String.raw`(?:machine [\w.:-]{1,100}|default)${WHITESPACE}login [\w.@+-]{1,100}${WHITESPACE}password${BLANK}{1,16}`,
      'y',
    ),
    look: 'words',
  }),
  // .pgpass: host, port, database, user, password. The keywords are the ends of PostgreSQL's usual ports.
  valueAfter({
    keywords: ['432:', '433:', '434:', '435:', '439:', '543:', '060:', '257:', '322:', '306:', ':*:'],
    before: new RegExp(
      String.raw`(?:(?<=[\w*]:\d?[356])\d{3}|(?<=[\w*]):\*):(?!\d+:)${FIELD}:(?!\d+:)${FIELD}:(?![^ \\"]{0,64}:[^ \\"]{0,64}:)`,
      'y',
    ),
    look: 'words',
    accepts: isUnquoted,
  }),
  // redis.conf
  valueAfter({
    keywords: ['requirepass ', 'masterauth '],
    before: new RegExp(`${WORD_START}(?:requirepass|masterauth) `, 'y'),
    look: 'password',
  }),
  // Routers and switches, where a digit says how the password is stored.
  valueAfter({
    keywords: ['password ', 'secret '],
    before: /(?<=(?:enable|username \w{1,32}(?: privilege \d\d?)?) )(?:password|secret) [05789] /y,
    look: 'password',
  }),
  // Bundler keeps `user:password` under the name of the gem server.
  valueAfter({
    keywords: ['BUNDLE_'],
    before: new RegExp(String.raw`BUNDLE_\w{1,60}__[A-Z]{2,6}(?:: |=)${QUOTE}?[\w.-]{1,60}:`, 'y'),
    look: 'password',
  }),
];
