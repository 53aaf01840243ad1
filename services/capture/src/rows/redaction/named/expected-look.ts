import { BLANK, NEWLINE, QUOTE, matchAt } from '../escaped-text';
import { looksRandom } from '../values/randomness';
import type { Value } from '../values/read-value';
import { type ValueShape, looksSecret } from '../values/secret-look';
import { type ValueContext, isShellAssignment } from './context';

export const ENDS_LINE = new RegExp(String.raw`${BLANK}{0,8}(?:${NEWLINE}|\\*"|$| #)`, 'y');
/** Another flag or setting follows, as on a command line or in `host=db password=… port=1`. */
const BEFORE_NEXT_OPTION = / (?:--?[a-z]|[a-z_]{2,20}=|\\\\)/y;
const SETS_OR_GETS = new RegExp(
  String.raw`(?<=(?:define|env|get|set|put|fetch|String)\w{0,12}\( ?${QUOTE})`,
  'iy',
);
/** Other tokens may be a lexer's or a style sheet's, such as `colors.gray.500`. */
const SIGNS_IN =
  /access|auth|api|refresh|bot|bearer|secret|session|private|admin|key|cred|client|jwt|app|sign|hook|cookie|shared/i;
/** People choose these tokens themselves, as they do passwords. */
const CHOSEN =
  /(?:api|auth|access|admin|bearer|master|signing|encryption|jwt|hmac|verify)[_.-]?(?:key|token)$/i;
export const TAKES_A_SENTENCE = /phrase|mnemonic|psk/i;
const AFTER_PRINTING = /(?<=(?:cat|echo|printenv) (?:[^\\]|\\+[^\\n]){0,120})/y;
const RESOURCE_NAME = /^(?!.{20})[a-z]{2,12}(?:-[a-z\d]{1,12}){1,5}$/;
/** Long, with a letter after a digit, and no slug: by chance a random value may be pronounceable. */
const GENERATED = /^(?=\S{16})(?!.*[a-z]{3}[_:/.-]).*\d[A-Za-z]/;
const NOT_IN_A_BARE_KEY = /^[0-9a-f-]{36}$|^[0-9a-f]{40}$|[_:/.-][a-z]{3,}[_:/.-]|^[a-z]+[_:/-]|[(){}[\]<>]/;

/** In these, a name stands near a value more often than it names it. */
function isLoose({ separator }: ValueContext): boolean {
  return ['prose', 'below', 'fallback', 'call', 'comparison'].includes(separator);
}

/** Whether the syntax leaves no doubt that plain words are the value itself. */
function isLiteral(text: string, { start, head, isQuoted }: Value, context: ValueContext): boolean {
  const { name, isEnvironmentName, from, lead, separator, joiner } = context;
  const isFollowedBy = (pattern: RegExp): boolean => matchAt(text, start + head.length, pattern) !== null;
  const isBareWord = /^[a-z\d-]+$/.test(head);
  const endsSetting = isBareWord && (isFollowedBy(ENDS_LINE) || isFollowedBy(BEFORE_NEXT_OPTION));
  // A capital starts a label or a type.
  const isLabel = /^[A-Z][a-z]+(?: \D*)?$/.test(head) && !/ [A-Z].* [A-Z]/.test(head);
  if (isLabel && !isShellAssignment(context) && !(TAKES_A_SENTENCE.test(name) && joiner.includes('=')))
    return false;
  const isString = isQuoted && text[start - 1] !== '`';
  switch (separator) {
    case 'pair':
    case 'element':
    case 'block':
    case 'typed':
      return true;
    case 'comparison':
    case 'below':
      return false;
    case 'call':
      return /(?:^|\.)(?:set|with)/.test(name);
    case 'fallback':
      return (isString || !isQuoted) && (!/, *$/.test(joiner) || matchAt(text, from, SETS_OR_GETS) !== null);
    case 'prose':
      return isString && (TAKES_A_SENTENCE.test(name) || (isEnvironmentName && name.includes('_')));
    case 'flag':
      return isQuoted || (head.length >= 6 && endsSetting);
    case 'tight':
      return isQuoted || isEnvironmentName || /^-[-D]/.test(name) || /[;?&]/.test(lead) || endsSetting;
    case 'spaced':
      if (isQuoted) return isString;
      if (/^\d{4,}$/.test(head)) return joiner !== ':' && /passw|pwd|pin/i.test(name);
      // `password = other` is as likely to be code, and `passwd:shell` a name.
      if (joiner.includes('=') ? !/-|^\d+$|^[a-z]{9}|^.{11}/.test(head) : joiner === ':') return false;
      return isBareWord && isFollowedBy(ENDS_LINE);
  }
}

/** The looks, of which the value must have one. */
function expectedLooks(text: string, value: Value, context: ValueContext): ValueShape[] {
  const { name, nameClass, isEnvironmentName, from, separator, joiner } = context;
  // In a log, a commit's id may follow any word.
  if (separator === 'below' && !/^.*:/.test(joiner) && !matchAt(text, from, AFTER_PRINTING))
    return /^[\da-f]{40}$/.test(value.head) ? [] : ['random'];
  if (nameClass === 'unclear') {
    // `DB_PASSWORD_REPLICA`
    const isQualified = isEnvironmentName && /PASSW|SECRET_|TOKEN_/.test(name) && !isLoose(context);
    if (isQualified && !RESOURCE_NAME.test(value.head))
      return ['token', /PASSW/.test(name) ? 'phrase' : 'password'];
    return isShellAssignment(context) && GENERATED.test(value.head) ? ['random', 'password'] : ['random'];
  }
  if (nameClass === 'token') {
    // A short word is a setting, as in `FORCE_TOKEN=github`.
    if (isShellAssignment(context)) return ['token', /^\S{10,}$/.test(value.head) ? 'words' : 'password'];
    if (CHOSEN.test(name) && isLiteral(text, value, context)) return ['token', 'phrase'];
    return isLoose(context) && !isEnvironmentName ? ['random'] : ['token'];
  }
  // `pass` is also a verb and a verdict, and `secret` an adjective.
  if (/^(?:-|t\.)?pass$/i.test(name) && (isLoose(context) || value.head.includes(' '))) return ['random'];
  if (/^(?:[Xx]?-)?(?:[Pp]ass|PASS|[Ss]ecret)$/.test(name) && value.head.length < 10) return ['password'];
  if (/^secret$/i.test(name) && separator === 'prose') return ['password'];
  if (isLiteral(text, value, context)) return ['words'];
  // After a colon, a word is as likely to be a name in code.
  return /^"?:$|^: ?\n/.test(joiner) || (separator === 'spaced' && !value.head.includes('-'))
    ? ['password']
    : ['phrase'];
}

/** A random value under a name like `key` is often an id or a digest. */
function isIdentifier({ head, isQuoted }: Value, context: ValueContext): boolean {
  const { name, isEnvironmentName, lead, separator } = context;
  if (/^(?:sha\d+[:-]|ssh-|pk_)|abcdefghij/i.test(head)) return true;
  if (isShellAssignment(context)) return false;
  if (!isQuoted && /[(){}[\],;<>]/.test(head)) return true;
  // `wandb login …`
  if (/^(?:login|auth)$/.test(name) && separator === 'prose') return !/^[\w-]+$/.test(head);
  if (isLoose(context) && separator !== 'below') return !(isEnvironmentName && name.includes('_'));
  if (/primary|storage|project/i.test(name)) return !/^[\w+/]{32,}=*$/.test(head);
  const isBare = /(?:^-?|\.)keys?$/i.test(name) && !isEnvironmentName && lead !== '?' && lead !== '&';
  return isBare && (head.length < 20 || NOT_IN_A_BARE_KEY.test(head));
}

/** Words and numbers that would pass for a password, where the syntax more often means something else. */
function isOtherText({ head, isQuoted }: Value, { name, lead, separator, joiner }: ValueContext): boolean {
  // `--- PASS: TestParse/utf8`
  if (/^(?:PASS|Pass)$/.test(name) && !isQuoted && !joiner.includes('=')) return true;
  // `git config user.signingkey` takes the id of a public key.
  if (/sign|recv|gpg/i.test(name) && /^(?:[\dA-F]{16}|[\dA-F]{40})$/.test(head)) return true;
  // `tlsSecret: shop-db-2024` names a secret.
  const mayBeName = /[Ss]ecret$/.test(name) && !SIGNS_IN.test(name.slice(0, -6));
  if (mayBeName && RESOURCE_NAME.test(head) && !(isQuoted && /^[a-z]+(?:-[a-z]{4,}){2}$/.test(head)))
    return true;
  if (isQuoted || (head.length >= 12 && looksRandom(head) && !head.includes(':'))) return false;
  // `debug("pw:mcp:file")`
  if (joiner === ':' && !/\d/.test(head)) return true;
  // A path, a style sheet's selector or a YAML tag.
  if (separator !== 'tight' && separator !== 'below' && (lead === '/' || lead === '!' || /^-?\./.test(name)))
    return true;
  // `fix password reset2`
  return separator === 'prose' && joiner.trim() === '' && /^(?:[a-z-]{1,14}\d|v\d[a-z]+)$/.test(head);
}

/** Whether a value looks as its name and syntax ask of a secret, or else as `look` does. */
export function suitsContext(text: string, value: Value, context: ValueContext, look?: ValueShape): boolean {
  const { name, nameClass, isEnvironmentName } = context;
  if (isOtherText(value, context)) return false;
  const looks = look ? [look] : expectedLooks(text, value, context);
  if (!looks.some((one) => looksSecret(value.head, one))) return false;
  if (nameClass === 'unclear') return !isIdentifier(value, context);
  if (nameClass === 'password' || isEnvironmentName || SIGNS_IN.test(name)) return true;
  return looksRandom(value.head) || /\d{4}|\d[A-Za-z]+\d/.test(value.head);
}
