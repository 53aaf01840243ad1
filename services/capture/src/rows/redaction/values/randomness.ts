import { wordList, wordsOf } from './word-list';

const SHORT_WORDS =
  wordList(`id db to of is my by on in at or as js ts ui io ip os no up pw jwt ssh ssl tls sql xml
  html http https css pwd cfg ctx src dst str tmp msg cmd pkg std sdk cdn dns gcp npm rpc grpc smtp ftp csrf xsrf
  kms pkcs sha utf md pbkdf hmac ecdsa json jwk gpg pgp txt csv pdf png jpg svg www obj`);
const UNPRONOUNCEABLE =
  /[^aeiouy]{5}(?<!ssphr)|^[^aeiouy]{4}|q[^ul]|[jvz][^aeiouyz]|[^aeiouynbdtz][jxz]|^x[^aeiou]|(.)\1\1/;
const HEX = /^(?:0x)?(?=.*\d)(?=.*[a-f])[0-9a-f-]{8,}$/i;

function isWord(word: string): boolean {
  return SHORT_WORDS.has(word) || (word.length >= 3 && /[aeiouy]/.test(word) && !UNPRONOUNCEABLE.test(word));
}

/** Whether a value looks drawn at random: names, paths and sentences consist mostly of words. */
export function looksRandom(value: string): boolean {
  if (HEX.test(value)) return true;
  const parts = wordsOf(value);
  let [all, inWords, letters, scraps] = [0, 0, 0, 0];
  for (const part of parts) {
    const isNumber = part < 'a';
    // A year or a counter in a name counts for little.
    all += isNumber ? Math.min(part.length, 2) : part.length;
    if (!isNumber) letters += part.length;
    if (isWord(part)) inWords += part.length;
    else scraps++;
  }
  if (letters < 3) return false;
  // Chance makes some syllables, but it changes case or script far more often than a name does.
  if (scraps >= 3 && parts.length * 3 >= all && /^[A-Za-z\d]{12,}$/.test(value) && inWords < all * 0.8)
    return true;
  return inWords < all * 0.6 || (scraps >= 4 && inWords < all * 0.8);
}
