import { matchAt } from '../escaped-text';
import { looksRandom } from '../values/randomness';
import type { Value } from '../values/read-value';
import { type ValueContext, isShellAssignment } from './context';

const EXPRESSION =
  /^[!&*(@$-]{0,2}[A-Za-z_$][\w$]*(?:(?:[?!]?\.|::|->)[#A-Za-z_$][\w$]*)*(?:[([<]|!?$|[,;)}|&?:=+](?=.*[(.=]))/;
const MINIFIED = /^!*[\w$]{1,3}[,;)}].*(?:[\w$][=:(][\w$!]|\(\))|^![01][,;)}]|^!?[\w$]\.[\w$]{1,20}[.(][\w$]/;
const NAMES_A_SECRET =
  /^(?:[\w.]*[a-z\d](?:Password|Secret|Token|Key)|[a-z_.]*_(?:password|secret|token|key))$/;
const LITERAL_OF_CODE = /^(?:[[{(=/!-].{0,6}$|[[{(].{0,24}[,.:;]|\/.*\/[gimsuy]*$|!+[a-z][A-Za-z.]*$)/;
const AFTER_VARIABLE = /[,)}]|;(?!\w)| (?:[?:+|&=}]|as )/y;
const NUMBERED_VARIABLE =
  /(?:pass|password|pwd?|secret|token|key|value|arg|param|hash)_?\d$|(?:b|base|int|sha)(?:32|64|256|512)$|^\D*$/i;
const ASSIGNMENT = /^[+-]?[A-Za-z_]{2,}=[^=]/;
const DEREFERENCE =
  /^[&*$]{1,2}[A-Za-z_][\w.]*(?:\{|->|::)|^[&*][a-z]+\d*(?:[A-Z._][A-Za-z]+\d*){0,8}$|^\[\d*\]\w+[{(]|^qr\//;
const CALL =
  /^[\w$]{1,2}\([\w$]{1,2}[,)].*[,;)}]|^map\[|^[A-Z]\w+\{\w*\}$|^[a-z]{1,8}\.[a-z]{3,}[A-Z]\w*$|^[\w$.:>-]{3,}(?:\((?:\)|$|[a-z_]{3,}[.,)[_]|\d+[,)])|\[(?:$|\w+\]))|^[a-z]\w+\.[A-Za-z]\w*[a-z]{3}\w*\(/;
const WELL_KNOWN_OBJECT = /^(?:this|self|process|os|env|config|var|local|module|data|settings)\./;
const USUAL_DIGITS = /[Bb](?:ase)?(?:32|64)|[Ii]nt\d\d|256|512|[Uu]tf8|[Aa]uth[02]/g;

/** A single name is a variable only if punctuation or an operator follows it. */
function isVariable(text: string, { start, head }: Value, context: ValueContext): boolean {
  if (context.separator === 'flag' || isShellAssignment(context)) return false;
  if (context.separator === 'tight' && /^[a-z]{9,}$/.test(head)) return false;
  if (!NUMBERED_VARIABLE.test(head) || (head.length >= 12 && looksRandom(head))) return false;
  return matchAt(text, start + head.length, AFTER_VARIABLE) !== null;
}

/** Whether a bare value is code that gives the secret, such as `config.password` or `load(key)`. */
export function isCode(text: string, value: Value, context: ValueContext): boolean {
  const { head } = value;
  const { separator, joiner, nameClass, isEnvironmentName } = context;
  if (head.startsWith('[redacted:')) return false;
  if (
    isShellAssignment(context) &&
    head.length >= 12 &&
    !CALL.test(head) &&
    !/,\w{3,}=/.test(head) &&
    looksRandom(head)
  )
    return false;
  if ([MINIFIED, LITERAL_OF_CODE, DEREFERENCE].some((pattern) => pattern.test(head))) return true;
  if (!isEnvironmentName && (/:=|=>/.test(joiner) || NAMES_A_SECRET.test(head))) return true;
  if (ASSIGNMENT.test(head) && (separator === 'flag' || separator === 'prose' || nameClass === 'unclear'))
    return true;

  const expression = EXPRESSION.exec(head)?.[0];
  if (expression === undefined) return false;
  if (expression === head && !/[(.[<]|::|->/.test(head)) return isVariable(text, value, context);
  if (CALL.test(head) || WELL_KNOWN_OBJECT.test(head)) return true;
  // A password may hold the same signs, but it has digits or symbols where code has none.
  const hasOddDigits = /\d[A-Za-z]|\d\d/.test(head.replace(USUAL_DIGITS, ''));
  return !hasOddDigits && !(head.length >= 10 && /[!@#%^*~].*[A-Za-z]/.test(head.slice(2)));
}
