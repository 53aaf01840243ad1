import type { Detector, SecretSpan } from '../detector';
import { AMPERSAND, MARGIN, NEWLINE, QUOTE, matchAt, skip } from '../escaped-text';
import { isCode } from '../named/code';
import { type ValueContext, contextAt, isShellAssignment } from '../named/context';
import { ENDS_LINE, TAKES_A_SENTENCE, suitsContext } from '../named/expected-look';
import { OR_ELSE, joinAt } from '../named/separators';
import { looksRandom } from '../values/randomness';
import { type Value, spanOf, valueAt } from '../values/read-value';
import { looksSecret } from '../values/secret-look';
import { NAME_KEYWORDS } from '../values/secret-names';

/** `Secret("…")`, `[]byte("…")`, `["…"]`. */
const WRAPPER = new RegExp(
  String.raw`(?:(?:new )?[\w.:[\]]{1,40}\((?:default=)?|\[(?:${NEWLINE}${MARGIN})?|\()(?=b?${QUOTE})`,
  'y',
);
/** `process.env.SESSION || "…"` */
const FIRST_CHOICE = new RegExp(
  String.raw`[\w.$]{1,60}(?:[([]${QUOTE}\w{1,60}${QUOTE}[)\]])? ${OR_ELSE} (?=${QUOTE})`,
  'y',
);
const NEXT_IN_LIST = new RegExp(String.raw`${QUOTE}, ?(?:${NEWLINE}${MARGIN})?(?=${QUOTE})`, 'y');
const SCHEME = new RegExp(`${QUOTE}?(?:(?:Bearer|Basic|Token) |base64:)`, 'y');
/** These give the string itself, where another function may look something up by it. */
const CONVERSION = /(?:Str|String|byte|from|Some|Secret|make|hash|crypt|encode)\($|default=$/;
const USER = new RegExp(String.raw`${QUOTE}?(?:[\w.@-]{1,64}:(?![/\\])|neo4j\\*/|[\w.@-]{1,64} \\*/ )`, 'y');
const APP_PASSWORD = /(?:[a-z]{4} ){3}[a-z]{4}(?![\w ])/y;
const PHRASE = /(?:[A-Za-z\d]{1,12} ){2,23}[A-Za-z\d]{1,12}/y;

const IN_QUERY = /^(?:[&<)]|#[a-z-]*(?:$|[^\w*!]))/;
const IN_ELEMENT = /^<\//;
/** The next setting of a connection string, a form or a list. */
const NEXT_SETTING = /^[;&,][A-Za-z][A-Za-z _.-]{1,30}=|^<\//;

const SHELL_OPERATOR = /^[;&|<>#]/;
const NEXT_COMMAND = new RegExp(
  String.raw`(?:;|${AMPERSAND}{2}|\|\|?)(?: |[a-z./][a-z./-]{1,30}(?: (?!#)|(?<=[&|6][a-z]{2,8})(?=\\+n|\\*"))|[A-Z_]{2,40}=)`,
  'y',
);

function stopFor({ isEnvironmentName, separator, lead }: ValueContext): RegExp {
  if (separator === 'tight' && (lead === '?' || lead === '&')) return IN_QUERY;
  return separator === 'element' || (isEnvironmentName && lead !== ';') ? IN_ELEMENT : NEXT_SETTING;
}

function readWrapped(text: string, from: number, context: ValueContext): SecretSpan[] {
  const spans: SecretSpan[] = [];
  const isPassword = context.nameClass !== 'unclear' && CONVERSION.test(text.slice(from - 8, from));
  for (let at = from; ;) {
    const value = valueAt(text, at);
    if (!value?.isQuoted || !suitsContext(text, value, context, isPassword ? 'phrase' : 'random'))
      return spans;
    const end = value.end();
    spans.push({ start: value.start, end, kind: 'secret' });
    at = skip(text, end, NEXT_IN_LIST);
    if (at === end || /[(=]/.test(text.charAt(from - 1))) return spans;
  }
}

/** Where a bare value of several words ends: a passphrase, or one of Google's app passwords. */
function endOfPhrase(text: string, at: number, { name, nameClass, separator }: ValueContext): number {
  if (nameClass !== 'password' || (separator !== 'tight' && separator !== 'spaced')) return at;
  const appPassword = skip(text, at, APP_PASSWORD);
  if (looksRandom(text.slice(at, appPassword))) return appPassword;
  const end = TAKES_A_SENTENCE.test(name) ? skip(text, at, PHRASE) : at;
  return end > at && matchAt(text, end, ENDS_LINE) && looksSecret(text.slice(at, end), 'words') ? end : at;
}

/** `BASIC_AUTH=ada:…` */
function readLogin(text: string, at: number, context: ValueContext, kind: string): SecretSpan[] | undefined {
  const isLogin =
    /(?:auth|ident|credentials?|creds|userpwd|login)$/i.test(context.name) && context.separator !== 'below';
  const start = isLogin ? skip(text, at, USER) : at;
  const password = start > at ? valueAt(text, start, stopFor(context)) : undefined;
  if (!password || password.isQuoted || !looksSecret(password.head, 'phrase')) return undefined;
  return isCode(text, password, context) ? undefined : spanOf(password, kind);
}

function isSecret(text: string, value: Value, context: ValueContext): boolean {
  // Elsewhere, words with dots between them are a member or a message's key.
  const isDotted =
    isShellAssignment(context) &&
    /^[A-Za-z]{4,}(?:\.[A-Za-z]{4,}){2,}$|^[A-Z][a-z]+\.[A-Z][a-z]+\d+!?$/.test(value.head);
  const judged = isDotted ? { ...value, head: value.head.replaceAll('.', '-') } : value;
  return suitsContext(text, judged, context) && (value.isQuoted || !isCode(text, judged, context));
}

/** In a shell an operator ends a bare value, but in a `.env` file it is part of it. */
function readShellWord(text: string, whole: Value, context: ValueContext): Value | undefined {
  if (context.separator !== 'tight' || whole.isQuoted || !/.[;&|<>#]/.test(whole.head)) return undefined;
  const word = valueAt(text, whole.start, SHELL_OPERATOR);
  if (!word || !isSecret(text, word, context)) return undefined;
  if (matchAt(text, word.end(), NEXT_COMMAND)) return word;
  return isShellAssignment(context) ? whole : undefined;
}

function readValue(text: string, at: number, context: ValueContext): SecretSpan[] | undefined {
  const wrapped = skip(text, at, WRAPPER);
  if (wrapped > at) return context.separator === 'prose' ? undefined : readWrapped(text, wrapped, context);

  const kind = context.isEnvironmentName && context.joiner.includes('=') ? 'env-secret' : 'secret';
  const phraseEnd = endOfPhrase(text, at, context);
  if (phraseEnd > at) return [{ start: at, end: phraseEnd, kind }];

  const value = valueAt(text, skip(text, skip(text, at, FIRST_CHOICE), SCHEME), stopFor(context));
  const secret = value && (readShellWord(text, value, context) ?? (isSecret(text, value, context) && value));
  return secret ? spanOf(secret, kind) : readLogin(text, at, context, kind);
}

/** A value whose name says that it is secret and whose look agrees, in any syntax. */
export const namedValues: Detector = {
  keywords: NAME_KEYWORDS,
  read(text, at) {
    const join = joinAt(text, at);
    const context = join && contextAt(text, at, join);
    return context && readValue(text, join.valueStart, context);
  },
};
