import type { Detector } from '../detector';
import { BLANK, LINE_BREAK, MARGIN, NEWLINE, QUOTE } from '../escaped-text';
import { isUnquoted, valueAfter } from '../values/read-value';

const WHITESPACE = `(?:${BLANK}{1,16}|${NEWLINE}${MARGIN})`;
const LINE_START = String.raw`(?:^|"|\\n|\n)${MARGIN}`;
const LAST_ON_LINE = String.raw`(?=${QUOTE}|[\w-]{4,64};?(?:${NEWLINE}|\\*"|$))`;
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
  // A directive and its value, as in redis.conf, slapd.conf or a Dockerfile. `password` alone needs a user above it.
  valueAfter({
    keywords: ['pass ', 'password ', 'secret ', 'psk ', 'pw ', 'masterauth '],
    before: new RegExp(
      String.raw`[a-z]{2,10}${BLANK}{1,16}${LAST_ON_LINE}(?<=(?:requirepass|masterauth|(?:root|bind)pw|auth_pass|(?:wpa-|sec\.)psk|insecure-password|(?:${LINE_START}|ENV |set )\w{1,30}[_-](?:password|secret)|(?:user|username|login) +[\w.@-]{1,64}${LINE_BREAK}${MARGIN}password)${BLANK}{1,16})`,
      'iy',
    ),
    look: 'words',
  }),
  // Where `key` is a password: SQLCipher, OpenWrt's Wi-Fi, and the servers that a switch asks.
  valueAfter({
    keywords: ['pragma key', 'pragma rekey', 'option key', 'tacacs-server', 'radius-server', '-setcookie'],
    before: /pragma (?:re)?key ?= ?|option key (?=')|\w{6}-server [\w. -]{0,80}?key (?:[07] )?|-setcookie /iy,
    look: 'words',
  }),
  // Postfix's sasl_passwd: a relay, then the account.
  valueAfter({
    keywords: [':587 ', ':465 '],
    before: new RegExp(String.raw`:\d{3}${BLANK}{1,16}[\w.@+-]{1,100}:(?!\d+\b|[/\\])`, 'y'),
    look: 'phrase',
  }),
  // A user in one of Redis's access lists.
  valueAfter({
    keywords: [' on >'],
    before: /(?<=user [\w.-]{1,64}) on >/iy,
    look: 'words',
  }),
  // Routers and switches, where a digit says how the password is stored.
  valueAfter({
    keywords: ['password ', 'secret ', 'community '],
    before:
      /(?<=(?:enable|username \w{1,32}(?: privilege \d\d?)?) )(?:password|secret) [05789] |(?<=snmp-server |\br[ow]|\\nr[ow])community /y,
    look: 'phrase',
  }),
  // Bundler keeps `user:password` under the name of the gem server.
  valueAfter({
    keywords: ['BUNDLE_'],
    before: new RegExp(String.raw`BUNDLE_\w{1,60}__[A-Z]{2,6}(?:: |=)${QUOTE}?[\w.-]{1,60}:`, 'y'),
    look: 'password',
  }),
];
