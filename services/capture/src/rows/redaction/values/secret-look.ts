import { MARKER } from '../detector';
import { isLocation, isPlaceholder } from './placeholders';
import { looksRandom } from './randomness';
import { wordList, wordsOf } from './word-list';

/**
 * What a value must look like to be taken for a secret. The less its context says, the more its look must.
 * - `words`: any literal, `sunshine` too
 * - `phrase`: also longer words that no sentence or setting is likely to hold, as `tigermango`
 * - `password`: not only words, as `hunter2`
 * - `token`: eight characters or more, that are random or hold a number
 * - `random`: sixteen or more, and random
 * - `unmistakable`: no id, digest or name in code, as `Maple2005!`
 */
export type ValueShape = 'words' | 'phrase' | 'password' | 'token' | 'random' | 'unmistakable';

const ANY_MARKER = new RegExp(MARKER);
const GLUED_TO_MARKER = new RegExp(`^${MARKER}[A-Za-z0-9]`);
const TOKEN = /^[\w+/=.~:|%$!@#*^&?-]+$/;
const PATTERN_OR_MARKUP =
  /^\^.*[$*+]$|\[\^|\(\?[:=!<]|\.[*+]\??[)$]|[Aa0]-[Zz9].*\]|^<\/?[a-z]+[ >]|^#[0-9a-f]{3,8}$/;
const MEASURE =
  /^(?:[v^~>=<]{0,2}\d+(?:\.[\dx]+){1,3}(?:[-+][\w.]+)?|\d+(?:\.\d+)?(?:[a-z]{1,3}|%)|\d{4}-\d\d-\d\d.*|0x[\dA-Fa-f]{1,8})$/;
const TECHNICAL_TERM =
  /^(?:(?:sha|md|aes|rsa|hs|rs|es|ed|base|utf|u?int|float|latin|argon|pbkdf|pkcs|oauth|x|scram-sha|bytes?)[_-]?\d+(?:[_-]?(?:gcm|cbc|url|id|le|array|encoded|hashed|string))?\.?|\d+-[a-z]+\.?|rgba?\(.*|(?:var)?char\(\d+\)?)$/i;
/** The numbers that names in code hold. */
const DIGITS_OF_NAMES =
  /25519|1024|2048|4096|128|256|365|384|512|(?<!\d)(?:16|32|64)(?!\d)|(?<=x|pkcs|rfc|iso|http|error|status|windows|ubuntu)-?\d+/gi;
const CONSTANT = /^[A-Z]+(?:_[A-Z]+\d*|_\d{1,3})+$/;
const EMAIL_ADDRESS = /^[\w.+-]+@[a-z\d-]+(?:\.[a-z]{2,})+$/;

/** A value with one of these in it talks about a secret. */
const ABOUT_SECRETS =
  /passw|passphrase|secret|token|credential|(?:^|[^a-z])(?:pass|pwd|pw|keys?|auth|creds)(?![a-z])|apikey|de passe/i;
/** Keywords, types, settings, and the words of a message. */
const ORDINARY_WORDS =
  wordList(`true false null nil none undefined empty yes no on off string str text number int
  integer boolean bool bytes buffer object any unknown never void function optional required nullable hidden masked
  encrypted hashed hash plain plaintext enabled disabled default auto always prompt ask stdin file env input value
  data user username name email login type field test testing invalid wrong incorrect missing correctly valid old new
  same other unset set ok fail failed failure pass passed error success skip skipped include omit inherit bcrypt
  scrypt varchar sensitive protected private public generated random unchanged anything whatever something nothing
  is are was be or not must should can cannot your you this that if it use used please will has have option flag
  argument parameter provided specified instead characters too least`);
/** A passphrase may hold these, as a sentence does. */
const SMALL_WORDS = wordList('the a an to of for in on with and from by at as');
const ENGLISH_ENDING =
  /(?:ed|ing|ly|[ai]ble|ive|ial|[ae]n(?:t|ce)|[ao]ry|ect|ous|ful|less|[st]ions?|ity|ate|ical|case|lete|tten|dden)$/;

function arePlainWords(value: string): boolean {
  const words = wordsOf(value);
  if (value.length < 4 || ABOUT_SECRETS.test(value) || CONSTANT.test(value)) return false;
  if (value.includes(' ')) {
    // A passphrase is several words that make no sentence.
    const ordinary = words.filter((word) => ORDINARY_WORDS.has(word) && !SMALL_WORDS.has(word)).length;
    return /^[A-Za-z][A-Za-z\d ]+!?$/.test(value) && words.length >= 3 && ordinary * 8 < words.length;
  }
  if (!/^[A-Za-z][\w-]+$/.test(value)) return false;
  return words.length >= 3 || !words.some((word) => ORDINARY_WORDS.has(word) || SMALL_WORDS.has(word));
}

function areUnusualWords(value: string): boolean {
  if (!/^(?:[a-z]{9,}|[A-Za-z]{3,}(?:[ -][A-Za-z]{3,}){2,24})$/.test(value) || !arePlainWords(value))
    return false;
  const words = wordsOf(value);
  if (words.length === 1) return !ENGLISH_ENDING.test(value);
  return !words.some((word) => ORDINARY_WORDS.has(word) || SMALL_WORDS.has(word));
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
    /[A-Za-z0-9]{4}/.test(value) &&
    !value.includes('é') &&
    !/^[A-Z_]+$/.test(value) &&
    !CONSTANT.test(value) &&
    looksRandom(value)
  );
}

function isUnmistakable(value: string): boolean {
  const rest = value.replace(DIGITS_OF_NAMES, '');
  // An id has a prefix, as `req_…` does.
  if (!/[a-z]/.test(value) || /^[a-z]{2,12}[_-]|@\d+\.|^[\w-]+=[^=]|\/.*\/.*\/|\s/.test(value)) return false;
  if (/[A-Z]/.test(value) && isRandom(value)) return true;
  if (value.length < 8 || /[/=]/.test(value) || !/[A-Za-z].*\d/.test(rest)) return false;
  if (/[!@#$%^&*?]/.test(value))
    return /[a-z]{2}/.test(value) && !/^\w+(?:\$\d{1,3}|@\d|#L\d+)$|%[\dA-F]{2}/.test(value);
  return /^[A-Z]/.test(value) && /[a-z]{3}[_-]?\d{2,4}$|[a-z]\d[a-z].*\d|^[A-Z]\d[a-z].*\d/.test(rest);
}

function isAppPassword(value: string): boolean {
  return /^(?:[a-z]{4} ){3}[a-z]{4}$/.test(value) && looksRandom(value);
}

function isPhrase(value: string): boolean {
  if (arePlainWords(value)) return true;
  const words = value.split(' ');
  if (words.slice(1).some((word) => word.length > 1 && (ORDINARY_WORDS.has(word) || SMALL_WORDS.has(word))))
    return false;
  if (words.some((word) => /\d/.test(word) && isPassword(word) && !TECHNICAL_TERM.test(word))) return true;
  return words.length <= 4 && /^[A-Za-z ]{8,}\d{2,4}\W?$/.test(value) && !ABOUT_SECRETS.test(value);
}

function hasLook(value: string, look: ValueShape): boolean {
  if (isNoise(value) || isAppPassword(value)) return true;
  if (look === 'phrase' && areUnusualWords(value)) return true;
  if (value.includes(' ')) return look === 'words' && isPhrase(value);
  switch (look) {
    case 'words':
      return isPassword(value) || /^\d{4,}$|^(?=.*\d)(?=.*[a-z])\w{5}$/.test(value) || arePlainWords(value);
    case 'phrase':
    case 'password':
      return isPassword(value);
    case 'token':
      return isToken(value);
    case 'random':
      return isRandom(value);
    case 'unmistakable':
      return isUnmistakable(value);
  }
}

/** Judges the decoded start of a value. */
export function looksSecret(value: string, look: ValueShape): boolean {
  if (value.includes('[redacted:') && ANY_MARKER.test(value)) return GLUED_TO_MARKER.test(value);
  // A key block runs over many lines, and has its own detector.
  if (!hasLook(value, look) || value.startsWith('-----BEGIN')) return false;
  return (
    !isPlaceholder(value) &&
    !isLocation(value) &&
    ![PATTERN_OR_MARKUP, MEASURE, TECHNICAL_TERM, EMAIL_ADDRESS].some((pattern) => pattern.test(value))
  );
}
