import { type Cue, type Detector, type Span, spansAt } from '../detector';
import {
  BLANK,
  COLOUR,
  EQUALS,
  characterAt,
  endOfRun,
  isInLine,
  mayBeJsonSyntax,
  skip,
} from '../escaped-text';
import {
  endOfQuoted,
  type HeadAt,
  headsIn,
  isPlaceholder,
  isUnquoted,
  looksGenerated,
} from '../literal-value';

/** The words that can make a name secret, each split after its anchor. */
const WORDS: Cue[] = [
  ['SECRET'],
  ['P', 'ASS'],
  ['P', 'WD'],
  ['TOK', 'EN'],
  ['K', 'EY'],
  ['CREDENT', 'IAL'],
  ['AUT', 'H'],
  ['SALT'],
  ['_PAT'],
];
const PADDING = `(?:${BLANK}|${COLOUR}){0,16}`;
/** The first test spares a run that is too long from being tried at every length. */
const REST_OF_NAME = '(?![A-Z0-9_]{49})[A-Z0-9_]{0,48}(?![A-Z0-9_])';
const ANY_WORD = `(?:${WORDS.map((word) => word.join('')).join('|')})`;
const ASSIGNMENT = new RegExp(`${ANY_WORD}${REST_OF_NAME}(?<=([A-Z0-9_]{1,80}))(${PADDING})${EQUALS}`, 'g');
const AFTER_EQUALS = new RegExp(PADDING, 'y');

const PASSWORD_NAME = /(?:SECRET|PASSWORD|PASSWD|PASSPHRASE|(?:^|_|DB)PASS|_PWD)(?![A-Z])/;
const TOKEN_NAME =
  /(?:TOKEN|CREDENTIALS?|(?:API|ACCESS|PRIVATE|SECRET|AUTH|MASTER|SIGNING|ENCRYPTION|LICENSE)_?KEYS?)(?![A-Z])/;
/** `CACHE_KEY` is no secret and `STRIPE_KEY` is, so here the value decides. */
const UNCLEAR_NAME = /(?:KEYS?|SECRETS|TOKENS|AUTH|SALT|_PAT)(?![A-Z])/;
const NAME_ABOUT_A_SECRET =
  /_(?:URL|URI|ENDPOINT|HOST|PATH|FILE|DIR|NAME|ID|ARN|TYPE|HEADER|PREFIX|PATTERN|REGEX|RE|FIELD|ENV|VAR|LENGTH|LEN|SIZE|BYTES|LIMIT|COUNT|TTL|EXPIRY|EXPIRES_IN|TIMEOUT|SECONDS|MS|DAYS|ENABLED|REQUIRED)$|PUBLIC_KEY$/;

const CODE =
  /^(?:=|[~>([{]+$|\(\w*\)|[A-Za-z_][\w.]*[([](?:$|[\w.]*[)\]](?:$|[.,;)])|[\w.]+[,(])|(?:process\.env|os|env|self|this|config|settings|secrets)\.[A-Za-z_])/;
const FILE_PATH = /^(?:\.{1,2}\/|~\/|\/[a-z]+\/[a-z.])/;
const SMALL_NUMBER = /^[\d_.]{1,9}[,;)]*$/;

function isSecret(name: string, head: string): boolean {
  // A key block runs over many lines, and has its own detector.
  if (!suitsName(name, head) || head.startsWith('-----BEGIN')) return false;
  return !isPlaceholder(head) && !FILE_PATH.test(head) && !NAME_ABOUT_A_SECRET.test(name);
}

function suitsName(name: string, head: string): boolean {
  if (PASSWORD_NAME.test(name)) return !/^\d{1,3}$/.test(head);
  if (TOKEN_NAME.test(name)) return !SMALL_NUMBER.test(head);
  return UNCLEAR_NAME.test(name) && looksGenerated(head);
}

function quotedValue(text: string, at: number, name: string, headAt: HeadAt): Span | undefined {
  const opening = characterAt(text, at);
  if (opening.value === '"' && opening.depth === 0) return undefined;
  const head = headAt(opening.end);
  // In `grep "TOKEN=" .env` the quote opens nothing.
  if (/^(?: |[;)] |\)+;?$)/.test(head) || !isSecret(name, head)) return undefined;
  const end = endOfQuoted(text, opening);
  if (end === opening.end) return undefined;
  if (opening.value === '"' && /^[,:}\]]/.test(head) && mayBeJsonSyntax(head)) return undefined;
  return { start: opening.end, end, kind: 'env-secret' };
}

function unquotedValue(
  text: string,
  start: number,
  name: string,
  isSpaced: boolean,
  headAt: HeadAt,
): Span | undefined {
  const head = headAt(start);
  if (!isSecret(name, head) || CODE.test(head) || !/[^,;)]/.test(head)) return undefined;
  // `TOKEN = other` is code, and in `TOKEN= make` the value is empty.
  if (isSpaced && !looksGenerated(head)) return undefined;
  let end = endOfRun(text, start, isUnquoted);
  if (/[^\\][,;]/.test(text.slice(end - 2, end))) end--;
  return { start, end, kind: 'env-secret' };
}

/** `NAME=value`, where an upper-case name says that the value is secret. */
export const envAssignments: Detector = {
  cues: WORDS.map(([upToAnchor, after = '']) => [upToAnchor, after + REST_OF_NAME + PADDING + EQUALS]),
  find(text) {
    const unquoted = headsIn(text, isUnquoted);
    const inQuotes = (quote: string): HeadAt =>
      headsIn(text, (next) => isInLine(next) && next.value !== quote);
    const quoted = { '"': inQuotes('"'), "'": inQuotes("'") };
    const read = (match: RegExpExecArray, equals: number): Span | undefined => {
      const name = match[1]!;
      const at = skip(text, equals, AFTER_EQUALS);
      const { value } = characterAt(text, at);
      if (value === '"' || value === "'") return quotedValue(text, at, name, quoted[value]);
      const padding = match[2]! + text.slice(equals, at);
      return unquotedValue(text, at, name, padding !== '' && / |\\t/.test(padding), unquoted);
    };
    // A name with several of the words is read once.
    return spansAt(text, ASSIGNMENT, read, 'after-match');
  },
};
