import { wordList, wordsOf } from './word-list';

/** `password` may be any word, `token` is issued by a machine, and `unclear` is a secret only if it is random. */
export type NameClass = 'password' | 'token' | 'unclear';

/** One of these is in every name that `classOf` accepts. */
export const NAME_KEYWORDS = [
  ...['pass', 'pwd', 'pswd', 'psk', 'secret', 'mnemonic', 'phrase', '_pin'],
  ...['token', 'key', 'cred', 'auth', 'salt', 'pepper', 'jwt', 'bearer', 'hmac', '_seed', 'login'],
  ...['api_hash', 'access_code', 'encrypt '],
  // Only at the end of a name: `pw` is too short to stand alone, and `_pat` starts `_path`.
  ...[...'=:"\'\\ _'].flatMap((next) => [`pw${next}`, `_pat${next}`]),
];

const PASSWORD =
  /(?:password|passwd|passphrase|passcode|passwort|pwd|pswd|secret)$|^(?:(?:db|ssh|store|key|require|user|admin|root|smtp|mail|ftp|bind|my|pg|sql|mysql|redis|src|dest)?(?:pass|pw)|psk|mnemonic|masterauth)$/;
const TOKEN =
  /token$|^(?:credentials?|creds?|bearer|jwt|(?:api|access|secret|private|priv|auth|app|license|master)keys?)$/;
const UNCLEAR =
  /^(?:keys?|tokens|secrets|passwords|o?auth|salt|pepper|pat|hmac|seed|login|encrypt)$|[a-z]{3}key$/;

const SECRET_KEYS =
  wordList(`api access private priv secret auth master signing sign encryption encrypt crypto license
  licence client app application account shared preshared subscription service admin write consumer deploy
  session jwt hmac aes webhook functions ingest integration routing server role unseal recovery`);
/** Before `key` or `token`, these name something that is published or only tells things apart. */
const OPEN_KEYS = wordList(
  'public pub publishable cache idempotency dedup dedupe page pagination continuation eos bos pad unk sep cls mask',
);
/** So do these in code and data. In the environment they more often name a service. */
const LOOKUP_KEYS =
  wordList(`site host foreign partition sort range row unique object bucket item entry map index lookup group
  message record query hash translation state resource file node parent issue correlation trace request meta next prev previous
  cursor sync resume cancel cancellation progress lock change version kms gpg pgp socket websocket
  start end stop data tool call task thread turn event asset image content`);
const NOT_A_PASSWORD =
  wordList(`first second third last next single multi two render compiler shadow low high band
  has is use show hide forgot reset change require requires needs existing ask no skip allow pull err error field label invalid
  bad wrong min max`);
/** After the secret word, these leave the meaning as it is. */
const SAME_THING =
  wordList(`base value val data string str b hex plain plaintext text raw prod production dev staging
  test live old new confirm confirmation default primary secondary backup wo encoded local admin root`);
/** After the secret word, these make it a fact about a secret. */
const ABOUT_IT =
  wordList(`url uri endpoint host path file dir name names id ids sid arn ref type kind header prefix suffix
  pattern regex re field env var length len size bytes limit count ttl expiry expires expiration timeout seconds ms
  days enabled required route store label hash digest fingerprint sha md checksum version format method mode address
  code codes map algorithm alg provider source at time error message index chars charset alphabet pub public uuid
  guid identifier alias user username domain class policy thumbprint etag nonce stdin encoding model issuer
  audience scope strategy backend storage region hasher`);

function classOfWord(word: string, before: string, isEnvironment: boolean): NameClass | undefined {
  const isOpen = (kind: string): boolean => OPEN_KEYS.has(kind) || (!isEnvironment && LOOKUP_KEYS.has(kind));
  // A web server's `proxy_pass` takes an address.
  if (word === 'pass' && !isEnvironment && /^(?:proxy|\w+[cs]gi|grpc)$/.test(before)) return 'unclear';
  if (PASSWORD.test(word)) return NOT_A_PASSWORD.has(before) ? 'unclear' : 'password';
  if (/^(?:api hash|access code)$/.test(`${before} ${word}`)) return 'token';
  if (word === 'phrase') return /^(?:pass|seed|recovery|secret)$/.test(before) ? 'password' : undefined;
  if (word === 'pin') return /^(?:card|sim|user|admin|token|hsm)$/.test(before) ? 'password' : undefined;
  if (TOKEN.test(word)) return isOpen(before) ? undefined : 'token';
  if (!UNCLEAR.test(word) || isOpen(before) || isOpen(word.slice(0, -3))) return undefined;
  if (word === 'key' && before === 'secret') return 'password';
  return /^key|salt/.test(word) && SECRET_KEYS.has(before) ? 'token' : 'unclear';
}

/** What a name says of its value, in any letter case and style: `DB_PASSWORD`, `apiKey`, `client-key-data`. */
export function classOf(name: string): NameClass | undefined {
  const words = wordsOf(name).filter((word) => word >= 'a');
  // .NET's `PublicKeyToken`
  if (/public_?key_?token/i.test(name)) return undefined;
  let isQualified = false;
  for (let index = words.length - 1; index >= 0; index--) {
    const word = words[index]!;
    const before = words[index - 1] ?? '';
    const found = classOfWord(word, before, !/[a-z]/.test(name));
    if (found) return isQualified ? 'unclear' : found;
    if (ABOUT_IT.has(word) && !(word === 'id' && before === 'secret')) return undefined;
    if (word === 'key' || word === 'token') return undefined;
    isQualified ||= !SAME_THING.has(word);
  }
  return undefined;
}
