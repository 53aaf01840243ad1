import { MARKER } from '../detector';
import { isLocation, isPlaceholder } from './placeholders';
import { looksRandom } from './randomness';
import { wordList, wordsOf } from './word-list';

/**
 * What a value must look like to be taken for a secret. The less its context says, the more its look must.
 * - `words`: any literal, `sunshine` too
 * - `password`: not only words, as `hunter2`
 * - `token`: eight characters or more, that are random or hold a number
 * - `random`: sixteen or more, and random
 */
export type Look = 'words' | 'password' | 'token' | 'random';

const ANY_MARKER = new RegExp(MARKER);
const GLUED_TO_MARKER = new RegExp(`^${MARKER}[A-Za-z0-9]`);
const TOKEN = /^[\w+/=.~:|%$!@#*^&?-]+$/;
const PATTERN_OR_MARKUP =
  /^\^.*[$*+]$|\[\^|\(\?[:=!<]|\.[*+]\??[)$]|[Aa0]-[Zz9].*\]|^<\/?[a-z]+[ >]|^#[0-9a-f]{3,8}$/;
const MEASURE =
  /^(?:[v^~>=<]{0,2}\d+(?:\.[\dx]+){1,3}(?:[-+][\w.]+)?|\d+(?:\.\d+)?(?:[a-z]{1,3}|%)|\d{4}-\d\d-\d\d.*|0x[\dA-Fa-f]{1,8})$/;
const TECHNICAL_TERM =
  /^(?:(?:sha|md|aes|rsa|hs|rs|es|ed|base|utf|u?int|float|latin|argon|pbkdf|pkcs|oauth|x|scram-sha|bytes?)[_-]?\d+(?:[_-]?(?:gcm|cbc|url|id|le|array|encoded|hashed|string))?\.?|\d+-[a-z]+\.?|rgba?\(.*|(?:var)?char\(\d+\)?)$/i;
const CONSTANT = /^[A-Z]+(?:_[A-Z]+\d*|_\d{1,3})+$/;
const EMAIL_ADDRESS = /^[\w.+-]+@[a-z\d-]+(?:\.[a-z]{2,})+$/;

/** A value with one of these in it talks about a secret. */
const ABOUT_SECRETS =
  /passw|passphrase|secret|token|credential|(?:^|[^a-z])(?:pass|pwd|pw|keys?|auth|creds)(?![a-z])|apikey/i;
/** Keywords, types, settings, and the small words of a sentence. */
const ORDINARY_WORDS =
  wordList(`true false null nil none undefined empty yes no on off string str text number int
  integer boolean bool bytes buffer object any unknown never void function optional required nullable hidden masked
  encrypted hashed hash plain plaintext enabled disabled default auto always prompt ask stdin file env input value
  data user username name email login type field test testing invalid wrong incorrect missing correctly valid old new
  same other unset set ok fail failed failure pass passed error success skip skipped include omit inherit bcrypt
  scrypt varchar sensitive protected private public generated random unchanged anything whatever something nothing
  the a an is are was be to of for in with and or not must should can cannot your you this that if it from by at
  as use please will has have option flag argument parameter provided specified instead`);

function arePlainWords(value: string): boolean {
  const words = wordsOf(value);
  if (value.length < 4 || ABOUT_SECRETS.test(value) || CONSTANT.test(value)) return false;
  if (value.includes(' ')) {
    // A passphrase is several words that make no sentence.
    const ordinary = words.filter((word) => ORDINARY_WORDS.has(word)).length;
    return /^[a-z ]+$/.test(value) && words.length >= 3 && ordinary * 8 < words.length;
  }
  // One word with a capital is a label or a type.
  if (!/^[A-Za-z][\w-]+$/.test(value) || /^[A-Z][a-z]+$/.test(value)) return false;
  return words.length >= 3 || !words.some((word) => ORDINARY_WORDS.has(word));
}

function isPassword(value: string): boolean {
  if (value.length < 6 || !/[A-Za-z]/.test(value) || CONSTANT.test(value)) return false;
  // A sentence in a script without spaces, or emphasis.
  if (!/\d/.test(value) && /é|^\*+\w+\*+$/.test(value)) return false;
  if (
    /[A-Za-z]\d|\d[A-Za-z]|[_.-]\d\d|[a-z]{3}-[a-z]{3,}-\d|\d\d[_.-]|[A-Za-z\d][!@#$%^&*+~]|[!@#$%^&*+~][A-Za-z\d]/.test(
      value,
    )
  )
    return true;
  return value.length >= 8 && looksRandom(value);
}

function isToken(value: string): boolean {
  if (value.length < 8 || !TOKEN.test(value) || CONSTANT.test(value)) return isRandom(value);
  // A number, or the address of a coin's contract.
  if (/^0x[0-9a-f]{1,40}$/i.test(value)) return false;
  const holdsNumber =
    /\d{3}|\d[A-Za-z]+\d|^[^./]{10,}(?<!\d)(?!32|64)\d\d/.test(value) && /[A-Za-z]{3}/.test(value);
  return holdsNumber || /^\d{16,}$/.test(value) || looksRandom(value);
}

/** Drawn from all printable characters, the space too, as the salts of WordPress are. */
function isNoise(value: string): boolean {
  const count = (pattern: RegExp): number => value.match(pattern)?.length ?? 0;
  return (
    value.length >= 48 &&
    count(/ /g) <= 5 &&
    count(/[^\w ]/g) >= 10 &&
    count(/[A-Z]/g) >= 8 &&
    !/[a-z]{6}/.test(value) &&
    looksRandom(value)
  );
}

function isRandom(value: string): boolean {
  return (
    value.length >= 16 &&
    /[A-Za-z0-9]{5}/.test(value) &&
    !value.includes('é') &&
    !/^[A-Z_]+$/.test(value) &&
    !CONSTANT.test(value) &&
    looksRandom(value)
  );
}

/** A passphrase, or one of Google's app passwords. */
function isPhrase(value: string): boolean {
  if (arePlainWords(value) || (/^(?:[a-z]{4} ){3}[a-z]{4}$/.test(value) && looksRandom(value))) return true;
  const words = value.split(' ');
  if (words.slice(1).some((word) => word.length > 1 && ORDINARY_WORDS.has(word))) return false;
  if (words.some((word) => /\d/.test(word) && isPassword(word) && !TECHNICAL_TERM.test(word))) return true;
  return words.length <= 4 && /^[A-Za-z ]{8,}\d{2,4}\W?$/.test(value) && !ABOUT_SECRETS.test(value);
}

function hasLook(value: string, look: Look): boolean {
  if (isNoise(value)) return true;
  if (value.includes(' ')) return look === 'words' && isPhrase(value);
  switch (look) {
    case 'words':
      return isPassword(value) || /^\d{4,}$|^(?=.*\d)(?=.*[a-z])\w{5}$/.test(value) || arePlainWords(value);
    case 'password':
      return isPassword(value);
    case 'token':
      return isToken(value);
    case 'random':
      return isRandom(value);
  }
}

/** Judges the decoded start of a value. */
export function looksSecret(value: string, look: Look): boolean {
  if (value.includes('[redacted:') && ANY_MARKER.test(value)) return GLUED_TO_MARKER.test(value);
  // A key block runs over many lines, and has its own detector.
  if (!hasLook(value, look) || value.startsWith('-----BEGIN')) return false;
  return (
    !isPlaceholder(value) &&
    !isLocation(value) &&
    ![PATTERN_OR_MARKUP, MEASURE, TECHNICAL_TERM, EMAIL_ADDRESS].some((pattern) => pattern.test(value))
  );
}
