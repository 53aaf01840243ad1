import { BLANK, NEWLINE, QUOTE, matchAt } from '../escaped-text';
import { looksRandom } from '../values/randomness';
import type { Value } from '../values/read-value';
import { type Look, looksSecret } from '../values/secret-look';
import type { Context } from './context';

export const ENDS_LINE = new RegExp(String.raw`${BLANK}{0,8}(?:${NEWLINE}|\\*"|$| #)`, 'y');
/** Another flag or setting follows, as on a command line or in `host=db password=… port=1`. */
const BEFORE_NEXT_OPTION = / (?:--?[a-z]|[a-z_]{2,20}=|\\\\)/y;
const SETS_OR_GETS = new RegExp(String.raw`(?<=(?:define|env|get|set|put|fetch)\w{0,12}\( ?${QUOTE})`, 'iy');
/** Other tokens may be a lexer's or a style sheet's, such as `colors.gray.500`. */
const SIGNS_IN =
  /access|auth|api|refresh|bot|bearer|secret|session|private|admin|key|cred|client|jwt|app|sign|hook|cookie|shared/i;
const RESOURCE_NAME = /^(?!.{20})[a-z]{2,12}(?:-[a-z\d]{1,12}){1,5}$/;
const NOT_IN_A_BARE_KEY = /^[0-9a-f-]{36}$|^[0-9a-f]{40}$|[_:/.-][a-z]{3,}[_:/.-]|^[a-z]+[_:/-]|[(){}[\]<>]/;

/** In these, a name stands near a value more often than it names it. */
function isLoose({ joint }: Context): boolean {
  return joint === 'prose' || joint === 'fallback' || joint === 'call' || joint === 'comparison';
}

/** Whether the syntax leaves no doubt that plain words are the value itself. */
function isLiteral(text: string, { start, head, isQuoted }: Value, context: Context): boolean {
  const { name, isEnvironmentName, from, lead, joint, joiner } = context;
  const isFollowedBy = (pattern: RegExp): boolean => matchAt(text, start + head.length, pattern) !== null;
  const isBareWord = /^[a-z\d-]+$/.test(head);
  const endsSetting = isBareWord && (isFollowedBy(ENDS_LINE) || isFollowedBy(BEFORE_NEXT_OPTION));
  const isString = isQuoted && text[start - 1] !== '`';
  const isVariable = isEnvironmentName && name.includes('_');
  switch (joint) {
    case 'pair':
    case 'element':
    case 'block':
    case 'typed':
      return true;
    case 'comparison':
      return false;
    case 'call':
      return /(?:^|\.)(?:set|with)/.test(name);
    case 'fallback':
      return isVariable && (!joiner.includes(',') || matchAt(text, from, SETS_OR_GETS) !== null);
    case 'prose':
      return isVariable && isString;
    case 'flag':
      return isQuoted || (head.length >= 6 && endsSetting);
    case 'tight':
      return isQuoted || isEnvironmentName || /^-[-D]/.test(name) || /[;?&]/.test(lead) || endsSetting;
    case 'spaced':
      if (isQuoted) return isString;
      // `password = other` is as likely to be code, and `passwd:shell` a name.
      if (joiner.includes('=') ? !/-|^\d+$|^.{11}/.test(head) : joiner === ':') return false;
      return isBareWord && isFollowedBy(ENDS_LINE);
  }
}

function expectedLook(text: string, value: Value, context: Context): Look {
  const { name, nameClass, isEnvironmentName } = context;
  if (nameClass === 'unclear') return 'random';
  if (nameClass === 'token') return isLoose(context) && !isEnvironmentName ? 'random' : 'token';
  // `pass` is also a verb and a verdict, and `secret` an adjective.
  if (/^-?pass$/i.test(name) && (isLoose(context) || value.head.includes(' '))) return 'random';
  if (/^(?:x?-)?(?:pass|secret)$/i.test(name) && value.head.length < 10) return 'password';
  return isLiteral(text, value, context) ? 'words' : 'password';
}

/** A random value under a name like `key` is often an id or a digest. */
function isIdentifier({ head, isQuoted }: Value, context: Context): boolean {
  const { name, isEnvironmentName, lead } = context;
  if (/^(?:sha\d+[:-]|ssh-|pk_)|abcdefghij/i.test(head)) return true;
  if (!isQuoted && /[(){}[\],;<>]/.test(head)) return true;
  if (isLoose(context)) return !(isEnvironmentName && name.includes('_'));
  const isBare = /(?:^-?|\.)keys?$/i.test(name) && !isEnvironmentName && lead !== '?' && lead !== '&';
  return isBare && (head.length < 20 || NOT_IN_A_BARE_KEY.test(head));
}

/** Words and numbers that would pass for a password, where the syntax more often means something else. */
function isOtherText({ head, isQuoted }: Value, { name, lead, joint, joiner }: Context): boolean {
  // `--- PASS: TestParse/utf8`
  if (/^(?:PASS|Pass)$/.test(name) && !isQuoted && !joiner.includes('=')) return true;
  // `git config user.signingkey` takes the id of a public key.
  if (/sign|recv/i.test(name) && /^(?:[\dA-F]{16}|[\dA-F]{40})$/.test(head)) return true;
  // `tlsSecret: shop-db-2024` names a secret.
  if (/[Ss]ecret$/.test(name) && !SIGNS_IN.test(name.slice(0, -6)) && RESOURCE_NAME.test(head)) return true;
  if (isQuoted || (head.length >= 12 && looksRandom(head) && !head.includes(':'))) return false;
  // `debug("pw:mcp:file")`
  if (joiner === ':' && !/\d/.test(head)) return true;
  // A path, a style sheet's selector or a YAML tag.
  if (joint !== 'tight' && (lead === '/' || lead === '!' || /^-?\./.test(name))) return true;
  // `fix password reset2`
  return joint === 'prose' && joiner.trim() === '' && /^(?:[a-z-]{1,14}\d|v\d[a-z]+)$/.test(head);
}

/** Whether a value looks as its name and syntax ask of a secret, or else as `look` does. */
export function suitsContext(text: string, value: Value, context: Context, look?: Look): boolean {
  const { name, nameClass, isEnvironmentName } = context;
  if (isOtherText(value, context)) return false;
  if (!looksSecret(value.head, look ?? expectedLook(text, value, context))) return false;
  if (nameClass === 'unclear') return !isIdentifier(value, context);
  if (nameClass === 'password' || isEnvironmentName || SIGNS_IN.test(name)) return true;
  return looksRandom(value.head) || /\d{4}|\d[A-Za-z]+\d/.test(value.head);
}
