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
  isLetterOrDigit,
  matchAt,
  skip,
} from '../escaped-text';
import { NAME_KEYWORDS } from '../values/secret-names';

const GAP = `(?:${BLANK}|${COLOUR}){0,40}`;
const REST_OF_NAME = String.raw`(?![\w-]{49})[\w-]{2,48}(?![\w-])`;
/** What may close a name: `"name"`, `['name']`, `**name**`, `get("name")`. */
const CLOSING = String.raw`${COLOUR}{0,4}(?:${QUOTE}|\x60|\*\*)?[\])]?`;
const TYPE = String.raw`(?:\??: ?[&\w][\w.[\]<>|?' ]{1,30}?| (?:string|As String|text)|\[\d{0,4}\])`;
const PAIR_LABEL = String.raw`(?:[Nn]ame|[Kk]ey|variable|output|[ "]id)${QUOTE}?(?:[: ]|${EQUALS}|${GREATER}){1,3}${QUOTE}?(?:[\w.:-]|${SLASH}){1,100}`;
const PAIR_VALUE = String.raw`(?:[Vv]alue|[Dd]efault|-string)${QUOTE}?(?: {0,20}(?::|${EQUALS}|${GREATER})|(?<=--value|-string) )`;
const OPENS_STRING = String.raw`(?=[b@]?(?:${QUOTE}|\x60))`;
export const OR_ELSE = String.raw`(?:\|\|=?|\?\?=?|\?:|or|(?<=\) )\{|\| ?default\(?|\.(?:unwrap_or|orElse|getOrElse)(?:_else)?\((?:\|_?\|)?)`;
const ALONE_ON_LINE = String.raw`(?=(?:[^\0- \\",:=<]|\\+/){6,200}={0,2}(?:${NEWLINE}|\\*"(?![\w:])|$))`;
/** Spares most prose and code the closer look. */
const NOT_A_PLAIN_WORD = String.raw`(?:(?![A-Za-z][a-z]{0,15}(?:[ ,;:(]|\.(?!\w)|\\+n|$))|(?<= is | to )(?=[a-z]{9,40}(?:[.,]? and |\.?(?:\\+n(?! {0,40}[a-z*/#])|\\*"|$)|\. )))`;
const NOT_A_VARIABLE = String.raw`(?![a-z]{1,14}(?:[A-Z._][a-z]{2,14}){0,4}(?:[,(]|;\\+n))`;

/** The ways to join a name to its value. Each is one group, and the first that fits is taken. */
const SEPARATORS = {
  /** `name: DB_PASSWORD` and then `value: …`, in YAML, JSON, XML, Terraform or flags. */
  pair: String.raw`(?:${QUOTE}?:(?: ?\{|${LINE_BREAK}${MARGIN}(?=Type:|Description:|NoEcho:|Default:))|(?=[\\"',<\n]| [-v{])(?<=${PAIR_LABEL}))(?:(?!(?<!/|u003[cC])(?:[Nn]ame|[Kk]ey)\b|\}|variable)[^]){1,200}?${PAIR_VALUE}${GAP}`,
  comparison: `${CLOSING} ?[!=]==? ?${OPENS_STRING}`,
  /** `getenv("NAME", "…")`, `env.NAME || "…"`, `${NAME:-…}`. In a list of names, the next is no value. */
  fallback: String.raw`(?:${CLOSING} ?${OR_ELSE}|(?=${QUOTE}?,)(?<=\( ?(?:\w{1,20}, ?)?@?${QUOTE}?[\w.:-]{1,100})${QUOTE}?,) {0,20}(?:default ?= ?)?${OPENS_STRING}|:[-=](?<=\$\{\w{1,80}..)|:(?<=\$\{[\w.-]{1,80}.)(?![?+])`,
  block: String.raw`: [|>][+-]?${LINE_BREAK}${MARGIN}`,
  /** A label, or a command that prints the secret, and then the value on a line of its own. */
  below: String.raw`(?<!-)(?:\.txt)?(?:${QUOTE}|\})?(?:(?: is)?: ?)?(?:${LINE_BREAK}${MARGIN}(?:\x60{3})?){1,3}${ALONE_ON_LINE}`,
  tight: `${CLOSING}${COLOUR}{0,4}${EQUALS}(?!${EQUALS}|${GREATER}|${BLANK})${COLOUR}{0,4}`,
  typed: `${TYPE} ${EQUALS} ${OPENS_STRING}`,
  spaced: String.raw`${CLOSING}(?:${LINE_BREAK}${MARGIN}(?=${EQUALS}))?${GAP}(?:[:?]?${EQUALS}${GREATER}?|:(?!:)(?:\*\*)?|${LESS}-)(?!${EQUALS})${GAP}(?:null -${GREATER} )?(?:${NEWLINE}${MARGIN}(?=${QUOTE}(?!${QUOTE})))?${NOT_A_VARIABLE}(?![{\d]{1,3}[,}\\"])`,
  element: String.raw`(?:(?=${QUOTE}[ >\\])(?<=(?:name|key)=${QUOTE}[\w.-]{1,80})${QUOTE}(?: \w{1,20}=${QUOTE}\w{1,20}${QUOTE})?)?${GREATER}(?:${LESS}!\[CDATA\[|(?![@:][a-z]))|${LESS}${SLASH}key${GREATER}(?:${LINE_BREAK}${MARGIN})?${LESS}string${GREATER}`,
  call: String.raw`\(${OPENS_STRING}`,
  flag: String.raw`(?= |${QUOTE},)(?<=(?:[ "']|\\[nt])--?[\w.-]{2,60})(?: {1,4}(?! )|${QUOTE}, ?${OPENS_STRING})`,
  prose: String.raw`${CLOSING}(?: \d(?=:))?(?:(?: is generated)? for(?: [\w@.-]{1,30}){1,4}?)?(?: (?:is|was|to|is now|set to):? |: |${BLANK}{1,40}(?:(?<=\| [\w *\x60-]{3,80})\| {1,40})?)(?:\*\*)?${NOT_A_PLAIN_WORD}(?![%<-]|\x60-)(?=[^ \\]{6}|${QUOTE})`,
};
export type Separator = keyof typeof SEPARATORS;

const SEPARATOR_NAMES = Object.keys(SEPARATORS) as Separator[];
const ANY_SEPARATOR = Object.values(SEPARATORS).map((separator) => `(${separator})`);
/** Most keywords start another word, or stand in prose or code where no value can follow, so a small pattern rules these out first. */
const NO_VALUE =
  /[Aa]uthor|[Kk]ey[bfw]|[Pp]ass(?:e[ds]|ing|th)|tokens[>_]|token_(?:count|usage)|(?<= )[Pp]ass \x60|\w{3,32}(?:":[\d{n]|[;/]|\.(?!txt)\w|\([\w)]|\)[;,.{]|\) =>|\]\)|\[\w+\] ?[,;)}]|\(\(| = (?:[\w.]{1,40}\(\w+[,)]|''|\x60\\n)|,(?:\\n| \w)| [!=]==? \w| = (?:await |new [A-Z]\w{2,40}\([\w)])|\.? (?!(?:is|was|to|for|or|string|text) )[a-z]{1,15}(?:[ ,:]|\.\W|\\n))/y;
const ANY_NAME = `(?:password|pw|${NAME_KEYWORDS.filter((keyword) => /^\w+$/.test(keyword)).join('|')})`;
const NEXT_NAME = String.raw`(?:[^ \\"'&;,]{0,16}?|[^]{0,3}?)${ANY_NAME}${QUOTE}?[=:>]`;
/** Names with no room for a value between them. Reading on from each would make such text slow. */
const CROWDED = new RegExp(String.raw`\w{2,8}${QUOTE}?[=:>]${NEXT_NAME.repeat(3)}`, 'iy');
const NAMED = new RegExp(`(${REST_OF_NAME})(?:${ANY_SEPARATOR.join('|')})`, 'y');

export interface SeparatorMatch {
  separator: Separator;
  nameEnd: number;
  valueStart: number;
}

/** Every reply has several, so no pattern is spent on them. */
function isTokenCount(text: string, at: number): boolean {
  return (
    text.charCodeAt(at + 7) === 0x3a &&
    text.startsWith('tokens":', at) &&
    isLetterOrDigit(text.charCodeAt(at + 8))
  );
}

/** How the name that holds the keyword at `at` is joined to a value, if it is. */
export function joinAt(text: string, at: number): SeparatorMatch | undefined {
  if (isTokenCount(text, at) || skip(text, at, NO_VALUE) > at) return undefined;
  const match = matchAt(text, at, NAMED);
  if (!match || matchAt(text, at, CROWDED)) return undefined;
  const separator = SEPARATOR_NAMES.find((_, index) => match[index + 2] !== undefined)!;
  return { separator, nameEnd: at + match[1]!.length, valueStart: at + match[0].length };
}
