import type { Detector, Span } from '../detector';
import {
  BLANK,
  COLOUR,
  EQUALS,
  GREATER,
  LESS,
  LINE_BREAK,
  MARGIN,
  NEWLINE,
  QUOTE,
  SLASH,
  characterAt,
  isLetterOrDigit,
  matchAt,
  skip,
} from '../escaped-text';
import { looksRandom } from '../values/randomness';
import { type Value, spanOf, valueAt } from '../values/read-value';
import { type Look, looksSecret } from '../values/secret-look';
import { NAME_KEYWORDS, type NameClass, classOf } from '../values/secret-names';

const GAP = `(?:${BLANK}|${COLOUR}){0,40}`;
const REST_OF_NAME = String.raw`(?![\w-]{49})[\w-]{3,48}(?![\w-])`;
/** What may close a name: `"name"`, `['name']`, `**name**`, `get("name")`. */
const CLOSING = String.raw`${COLOUR}{0,4}(?:${QUOTE}|\x60|\*\*)?[\])]?`;
const TYPE = String.raw`(?:\??: ?[&\w][\w.[\]<>|?' ]{1,30}?| (?:string|As String|text)|\[\d{0,4}\])`;
const PAIR_LABEL = String.raw`(?:[Nn]ame|[Kk]ey|variable|output|[ "]id)${QUOTE}?(?:[: ]|${EQUALS}|${GREATER}){1,3}${QUOTE}?(?:[\w.:-]|${SLASH}){1,100}`;
const PAIR_VALUE = String.raw`(?:[Vv]alue|default|-string)${QUOTE}?(?: {0,20}(?::|${EQUALS}|${GREATER})|(?<=--value|-string) )`;
const OPENS_STRING = String.raw`(?=[b@]?(?:${QUOTE}|\x60))`;
/** Spares most prose and code the closer look. */
const NOT_A_PLAIN_WORD = String.raw`(?![A-Za-z][a-z]{0,15}(?:[ ,;:(]|\.(?!\w)|\\+n|$))`;
const NOT_A_VARIABLE = String.raw`(?![a-z]{1,14}(?:[A-Z._][a-z]{2,14}){0,4}(?:[,(]|;\\+n))`;

/** The ways to join a name to its value. Each is one group, and the first that fits is taken. */
const JOINTS = {
  /** `name: DB_PASSWORD` and then `value: …`, in YAML, JSON, XML, Terraform or flags. */
  pair: String.raw`(?:${QUOTE}?: ?\{|(?=[\\"',<\n]| [-v{])(?<=${PAIR_LABEL}))(?:(?!(?<!/|u003[cC])(?:[Nn]ame|[Kk]ey)\b|\}|variable)[^]){1,200}?${PAIR_VALUE}${GAP}`,
  comparison: `${CLOSING} ?[!=]==? ?${OPENS_STRING}`,
  /** `getenv("NAME", "…")`, `env.NAME || "…"`, `${NAME:-…}`. In a list of names, the next is no value. */
  fallback: String.raw`(?:${CLOSING} ?(?:\|\||\?\?|\?:|or)|(?=${QUOTE}?,)(?<=\( ?(?:\w{1,20}, ?)?@?${QUOTE}?[\w.:-]{1,100})${QUOTE}?,) ?(?:default ?= ?)?${OPENS_STRING}|:[-=](?<=\$\{\w{1,80}..)|:(?<=\$\{[\w.-]{1,80}.)(?![?+])`,
  block: String.raw`: [|>][+-]?${LINE_BREAK}${MARGIN}`,
  tight: `${CLOSING}${COLOUR}{0,4}${EQUALS}(?!${EQUALS}|${GREATER}|${BLANK})${COLOUR}{0,4}`,
  typed: `${TYPE} ${EQUALS} ${OPENS_STRING}`,
  spaced: String.raw`${CLOSING}(?:${LINE_BREAK}${MARGIN}(?=${EQUALS}))?${GAP}(?:[:?]?${EQUALS}${GREATER}?|:(?!:)(?:\*\*)?|${LESS}-)(?!${EQUALS})${GAP}(?:${NEWLINE}${MARGIN}(?=${QUOTE}))?${NOT_A_VARIABLE}(?![{\d]{1,3}[,}\\"])`,
  element: String.raw`(?:(?=${QUOTE}[ >\\])(?<=name=${QUOTE}[\w.-]{1,80})${QUOTE}(?: \w{1,20}=${QUOTE}\w{1,20}${QUOTE})?)?${GREATER}(?:${LESS}!\[CDATA\[)?|${LESS}${SLASH}key${GREATER}(?:${LINE_BREAK}${MARGIN})?${LESS}string${GREATER}`,
  call: String.raw`\(${OPENS_STRING}`,
  flag: String.raw`(?= |${QUOTE},)(?<=(?:[ "']|\\[nt])--?[\w.-]{2,60})(?: {1,4}(?! )|${QUOTE}, ?${OPENS_STRING})`,
  prose: String.raw`${CLOSING}(?: for(?: [\w@.-]{1,30}){1,4}?)?(?: (?:is|was|to|is now|set to):? |: |${BLANK}{1,40}(?:(?<=\| [\w *\x60-]{3,80})\| {1,40})?)(?:\*\*)?${NOT_A_PLAIN_WORD}(?![%<-]|\x60-)(?=[^ \\]{6}|${QUOTE})`,
};
type Joint = keyof typeof JOINTS;

const JOINT_NAMES = Object.keys(JOINTS) as Joint[];
const ANY_JOINT = Object.values(JOINTS).map((joint) => `(${joint})`);
/** Most keywords stand in prose or code where no value can follow, so a small pattern rules these out first. */
const NO_VALUE =
  /\w{3,32}(?:":[\d{n]|[;/]|\.\w|\([\w)]|\)[;,.{]|,(?:\\n| \w)| [!=]==? \w| = (?:await |new [A-Z]\w{2,40}\([\w)])|\.? (?!(?:is|was|to|for|or|string|text) )[a-z]{1,15}(?:[ ,:]|\.\W|\\n))/y;
const NAMED = new RegExp(`(${REST_OF_NAME})(?:${ANY_JOINT.join('|')})`, 'y');
const START_OF_NAME = /(?<=([\w.-]{0,64}))/y;
const END_OF_COLOUR = /(?<=u001[bB]\[[\d;]{0,24})\d{0,3}[mK]/y;
const WORD_BEFORE = /(?<=(?:\\[nt]|\b(?<!\\))([A-Za-z]{1,16} ))/y;
/** A marker's kind, or one of two choices as in `ok ? 'pass' : 'fail'`. */
const NOT_A_NAME = new RegExp(String.raw`(?<=\[redacted:|\? ${QUOTE})`, 'y');

/** `Secret("…")`, `[]byte("…")`, `["…"]`. */
const WRAPPER = new RegExp(
  String.raw`(?:(?:new )?[\w.:[\]]{1,40}\(|\[(?:${NEWLINE}${MARGIN})?|\()(?=b?${QUOTE})`,
  'y',
);
const NEXT_IN_LIST = new RegExp(String.raw`${QUOTE}, ?(?:${NEWLINE}${MARGIN})?(?=${QUOTE})`, 'y');
const SCHEME = new RegExp(`${QUOTE}?(?:(?:Bearer|Basic|Token) |base64:)`, 'y');
const ENDS_LINE = new RegExp(String.raw`${BLANK}{0,8}(?:${NEWLINE}|\\*"|$| #)`, 'y');
const APP_PASSWORD = /(?:[a-z]{4} ){3}[a-z]{4}(?![\w ])/y;

/** Another flag or setting follows, as on a command line or in `host=db password=… port=1`. */
const BEFORE_NEXT_OPTION = / (?:--?[a-z]|[a-z_]{2,20}=|\\\\)/y;

const IN_QUERY = /^(?:[&<)]|#[a-z-]*(?:$|[^\w*!]))/;
const IN_ELEMENT = /^<\//;
/** The next setting of a connection string, a form or a list. */
const NEXT_SETTING = /^[;&,][A-Za-z][A-Za-z _.-]{1,30}=|^<\//;

const EXPRESSION =
  /^[!&*(@$-]{0,2}[A-Za-z_$][\w$]*(?:(?:[?!]?\.|::|->)[#A-Za-z_$][\w$]*)*(?:[([<]|!?$|[,;)}|&?:=+](?=.*[(.=]))/;
const MINIFIED = /^!*[\w$]{1,3}[,;)}].*(?:[\w$][=:(][\w$!]|\(\))|^![01][,;)}]|^!?[\w$]\.[\w$]{1,20}[.(][\w$]/;
const NAMES_A_SECRET = /^\w*(?:Password|Secret|Token|Key|_password|_secret|_token|_key)$/;
const LITERAL_OF_CODE = /^(?:[[{(=/!-].{0,6}$|[[{(].{0,24}[,.:;]|\/.*\/[gimsuy]*$|!+[a-z][A-Za-z.]*$)/;
const AFTER_VARIABLE = /[,)}]|;(?!\w)| (?:[?:+|&=}]|as )/y;
const NUMBERED_VARIABLE =
  /(?:pass|password|pwd?|secret|token|key|value|arg|param|hash)_?\d$|(?:b|base|int|sha)(?:32|64|256|512)$|^\D*$/i;
const ASSIGNMENT = /^[+-]?[A-Za-z_]{2,}=[^=]/;

interface Context {
  name: string;
  nameClass: NameClass;
  joint: Joint;
  /** The character before the name. */
  lead: string;
}

function isEnvironmentName(name: string): boolean {
  return !/[a-z.]/.test(name);
}

/** Whether a bare value is code that gives the secret, such as `config.password` or `load(key)`. */
function isCode(text: string, { start, head }: Value, { joint, name, nameClass }: Context): boolean {
  if (head.startsWith('[redacted:')) return false;
  if (MINIFIED.test(head) || LITERAL_OF_CODE.test(head)) return true;
  if (ASSIGNMENT.test(head) && (joint === 'flag' || joint === 'prose' || nameClass === 'unclear'))
    return true;
  const expression = EXPRESSION.exec(head)?.[0];
  if (expression === undefined) return false;

  if (expression === head && !/[(.[<]|::|->/.test(head)) {
    if (joint === 'flag' || (joint === 'tight' && isEnvironmentName(name))) return false;
    if (NAMES_A_SECRET.test(head) && !looksRandom(head)) return true;
    const isVariable = NUMBERED_VARIABLE.test(head) && !(head.length >= 12 && looksRandom(head));
    return isVariable && matchAt(text, start + head.length, AFTER_VARIABLE) !== null;
  }
  // A password may hold the same signs, but it has digits where code has none.
  const hasOddDigits = /\d[A-Za-z]|\d\d/.test(
    head.replace(/(?:[Bb](?:ase)?(?:32|64)|[Ii]nt\d\d|256|512|[Uu]tf8|[Aa]uth[02])/g, ''),
  );
  const isCall = /^[\w$.:>-]{3,}(?:\((?:\)|$|[a-z_]{3,}[.,)]|\d+[,)])|\[(?:$|\w+\]))/.test(head);
  if (isCall || /^(?:this|self|process|os|env|config|var|local|module|data|settings)\./.test(head))
    return true;
  return !hasOddDigits && !(head.length >= 10 && /[!@#%^*~].*[A-Za-z]/.test(head.slice(2)));
}

/** Whether the syntax leaves no doubt that plain words are the value itself. */
function isLiteral(text: string, value: Value, { name, joint, lead }: Context): boolean {
  const { start, head, isQuoted } = value;
  const isFollowedBy = (pattern: RegExp): boolean => matchAt(text, start + head.length, pattern) !== null;
  switch (joint) {
    case 'pair':
    case 'element':
    case 'block':
    case 'typed':
      return true;
    case 'comparison':
      return false;
    case 'call':
      return /^(?:set|with)/.test(name);
    case 'fallback':
    case 'prose':
      return (
        (isQuoted || text[start - 1] === '-') &&
        isEnvironmentName(name) &&
        name.includes('_') &&
        text[start - 1] !== '`'
      );
    case 'flag':
      return (
        isQuoted ||
        (/^[a-z\d-]{6,}$/.test(head) && (isFollowedBy(ENDS_LINE) || isFollowedBy(BEFORE_NEXT_OPTION)))
      );
    case 'tight':
      if (isEnvironmentName(name) || /^-[-D]/.test(name) || /[;?&]/.test(lead)) return true;
      return (
        isQuoted ||
        (/^[a-z\d-]+$/.test(head) && (isFollowedBy(ENDS_LINE) || isFollowedBy(BEFORE_NEXT_OPTION)))
      );
    case 'spaced':
      if (isQuoted) return text[start - 1] !== '`';
      // `password = other` is as likely to be code.
      if (text[start - 2] === '=' && !/-|^\d+$|^.{11}/.test(head)) return false;
      return /^[a-z\d-]+$/.test(head) && isFollowedBy(ENDS_LINE);
  }
}

function lookFor(text: string, value: Value, context: Context): Look {
  const { name, nameClass, joint } = context;
  const isLoose = joint === 'prose' || joint === 'fallback' || joint === 'call';
  if (nameClass === 'unclear') return 'random';
  if (nameClass === 'token') return isLoose && !isEnvironmentName(name) ? 'random' : 'token';
  // `pass` is also a verb and a verdict, and `secret` an adjective.
  if (/^-?pass$/i.test(name) && (isLoose || value.head.includes(' '))) return 'random';
  if (/^(?:x?-)?(?:pass|secret)$/i.test(name) && value.head.length < 10) return 'password';
  return isLiteral(text, value, context) ? 'words' : 'password';
}

function stopFor({ name, joint, lead }: Context): RegExp | undefined {
  if (joint === 'tight' && (lead === '?' || lead === '&')) return IN_QUERY;
  return joint === 'element' || (isEnvironmentName(name) && lead !== ';') ? IN_ELEMENT : NEXT_SETTING;
}

/** A random value under a name like `key` is often an id or a digest. */
function isIdentifier({ head, isQuoted }: Value, { name, nameClass, joint, lead }: Context): boolean {
  if (nameClass !== 'unclear') return false;
  if (/^(?:sha\d+[:-]|ssh-|pk_)/.test(head) || (!isQuoted && /[(){}[\],;<>]/.test(head))) return true;
  if (joint === 'prose' || joint === 'call' || joint === 'fallback' || joint === 'comparison') {
    return !(isEnvironmentName(name) && name.includes('_'));
  }
  const isBare = /(?:^-?|\.)keys?$/i.test(name) && lead !== '?' && lead !== '&';
  return (
    isBare &&
    (head.length < 20 || /^[0-9a-f-]{36}$|[_:/.-][a-z]{3,}[_:/.-]|^[a-z]+[_:/-]|[(){}[\]<>]/.test(head))
  );
}

/** The name around a keyword, without the escape or colour code that may run into it, and the character before. */
function nameAt(text: string, at: number, rest: string): { name: string; from: number; lead: string } {
  const start = matchAt(text, at, START_OF_NAME)![1]!;
  let from = at - start.length;
  if (text[from - 1] === '\\') from = characterAt(text, from - 1).end;
  const lead = text[from - 6] === '\\' ? characterAt(text, from - 6) : undefined;
  const colourEnd = skip(text, from, END_OF_COLOUR);
  return {
    name: text.slice(colourEnd, at + rest.length),
    from,
    lead: lead?.end === from ? lead.value : text.charAt(from - 1),
  };
}

function contextAt(text: string, at: number, match: RegExpExecArray): Context | undefined {
  const { name, from, lead } = nameAt(text, at, match[1]!);
  // In `auth.timeout` the last part decides, but in `api.key` and `API Key` that is not enough.
  const last = name.slice(name.lastIndexOf('.') + 1);
  const isKey = /^key$/i.test(last);
  const label = isKey && lead === ' ' ? (matchAt(text, from, WORD_BEFORE)?.[1] ?? '') : '';
  const nameClass = classOf(isKey ? label + name : last);
  if (!nameClass || matchAt(text, from, NOT_A_NAME)) return undefined;
  const joint = JOINT_NAMES.find((_, index) => match[index + 2] !== undefined)!;
  return { name: nameClass === 'unclear' ? name : label + name, nameClass, joint, lead };
}

function readWrapped(text: string, from: number, context: Context): Span[] {
  const spans: Span[] = [];
  const isList = text.charAt(from - 1) !== '(';
  for (let at = from; ;) {
    const value = valueAt(text, at);
    if (
      !value?.isQuoted ||
      !looksSecret(
        value.head,
        context.nameClass === 'password' &&
          /(?:Str|String|byte|from|Some|Secret)\($/.test(text.slice(from - 8, from))
          ? 'password'
          : 'random',
      ) ||
      isIdentifier(value, context)
    )
      return spans;
    const end = value.end();
    spans.push({ start: value.start, end, kind: 'secret' });
    at = skip(text, end, NEXT_IN_LIST);
    if (at === end || !isList) return spans;
  }
}

function readValue(text: string, at: number, joiner: string, context: Context): Span[] | undefined {
  const { name, nameClass, joint } = context;
  const wrapped = skip(text, at, WRAPPER);
  if (wrapped > at) return joint === 'prose' ? undefined : readWrapped(text, wrapped, context);

  const value = valueAt(text, skip(text, at, SCHEME), stopFor(context));
  if (!value) return undefined;
  const kind = isEnvironmentName(name) && /=|u003d/i.test(joiner) ? 'env-secret' : 'secret';
  if (!value.isQuoted) {
    const spacedEnd = nameClass === 'password' && joint !== 'prose' ? skip(text, at, APP_PASSWORD) : at;
    if (spacedEnd > at && looksRandom(text.slice(at, spacedEnd)))
      return [{ start: at, end: spacedEnd, kind }];
  }
  if (!looksSecret(value.head, lookFor(text, value, context)) || isIdentifier(value, context))
    return undefined;
  if (!value.isQuoted && isCode(text, value, context)) return undefined;
  return spanOf(value, kind);
}

/** Every reply has several, so no pattern is spent on them. */
function isTokenCount(text: string, at: number): boolean {
  return (
    text.charCodeAt(at + 7) === 0x3a &&
    text.startsWith('tokens":', at) &&
    isLetterOrDigit(text.charCodeAt(at + 8))
  );
}

/** A value whose name says that it is secret and whose look agrees, in any syntax. */
export const namedValues: Detector = {
  keywords: NAME_KEYWORDS,
  read(text, at) {
    if (isTokenCount(text, at) || skip(text, at, NO_VALUE) > at) return undefined;
    const match = matchAt(text, at, NAMED);
    if (!match) return undefined;
    const context = contextAt(text, at, match);
    return context && readValue(text, at + match[0].length, match[0].slice(match[1]!.length), context);
  },
};
