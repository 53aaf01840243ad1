import type { Detector, SecretSpan } from '../detector';
import { EQUALS, MARGIN, NEWLINE, QUOTE, matchAt, skip } from '../escaped-text';
import { valueAfter } from '../values/read-value';
import { looksSecret } from '../values/secret-look';
import { wordList } from '../values/word-list';

const PAUSE = `(?: |${NEWLINE}${MARGIN})?`;
const ARGUMENT = String.raw`${PAUSE}(?:${QUOTE}(?:[^"'\\]|\\+/){0,200}${QUOTE}|[\w.$]{1,60}),`;
const STRING = `${PAUSE}(?=b?${QUOTE})`;

function after(keywords: string[], before: string): Detector {
  return valueAfter({ keywords, before: new RegExp(before, 'iy'), look: 'phrase' });
}

/** Calls that take the password after so many other arguments. */
function calls(position: number, names: string): Detector {
  const keywords = names.split(' ').map((name) => `${name}(`);
  return after(keywords, String.raw`[\w.:>-]{3,32}\(${ARGUMENT.repeat(position)}${STRING}`);
}

const TAKES_KEYS =
  wordList(`client api sdk auth credential credentials provider connect connection bind login password
  token wallet fernet totp encrypt decrypt cipheriv aes.new hmac hmac.new hmac256 hmac512 SecretKeySpec SecurityKey
  ShaKeyFor twilio algoliasearch stripe sendgrid github`);
const KEY_CALL = new RegExp(
  String.raw`(?:[\w.]{3,16}\((?<!(?:get|find|delete|remove|update|page|cancel)\w{1,24}\()(?!null,|this,)(?:[\w.]{1,32}Bytes\()?|id,(?<=\( ?[\w.$]{0,24}(?:account|client|app|application|key)_?s?id,)|sid,(?<=\([\w$]{3,4},))`,
  'iy',
);
const NEXT_ARGUMENT = new RegExp(
  String.raw`${PAUSE}(?:(?:b|Some\()?${QUOTE}([^"'\\\n]{1,200})(${QUOTE})|[\w.$]{1,60}(?=,)),?`,
  'y',
);
const ACCOUNT_ID =
  /^(?:AC[\da-f]{32}|[\da-f]{8}-[\da-f-]{27}|0x[\da-f]{40}|pk_\w+)$|[.:][a-z]{2,}(?:[.:/]|$)/i;
const MOST_ARGUMENTS = 4;

/** A literal that looks secret and is given to a client, a signer or a cipher, or that follows an account's id. */
const keyArguments: Detector = {
  keywords: ['id, ', ...[...TAKES_KEYS].map((name) => `${name}(`)],
  read(text, from) {
    const spans: SecretSpan[] = [];
    let at = skip(text, from, KEY_CALL);
    for (let count = 0; at > from && count < MOST_ARGUMENTS; count++) {
      const match = matchAt(text, at, NEXT_ARGUMENT);
      if (!match) break;
      const [whole, literal = '', closing = ''] = match;
      at += whole.length;
      const isLast = !whole.endsWith(',');
      const end = at - closing.length - (isLast ? 0 : 1);
      const isKey = /^[\w+/=.~:-]+$/.test(literal) && looksSecret(literal, 'random');
      // A chosen password follows the user's name.
      if (!ACCOUNT_ID.test(literal) && (isKey || (count > 0 && looksSecret(literal, 'unmistakable'))))
        spans.push({ start: end - literal.length, end, kind: 'secret' });
      if (isLast) break;
    }
    return spans;
  },
};

/** Passwords that code passes by position, after the user's name, and those of SQL statements. */
export const callArguments: Detector[] = [
  after(
    ['auth', 'credential', 'signin'],
    String.raw`(?:auth(?:enticate|entication)?(?: ?${EQUALS} ?|: )?(?:\(|\[(?=[^\]]{0,200}\d))|auth(?<=basic_auth) |(?:credentials?|signin\w{0,24})\()${ARGUMENT}${STRING}`,
  ),
  calls(0, 'bcrypt.hash hashSync hashpw password_hash Hash::make dEncoder.encode cookieParser'),
  calls(1, 'login basic bind_s pw_set WiFi.begin createHmac'),
  calls(
    2,
    'getConnection PDO mysqli mysqli_connect mysql_connect DBI->connect Sequelize PlainAuth FTP ftp_login create_user create_superuser',
  ),
  after(['.load(', '.init('], String.raw`\.\w{4}\(${ARGUMENT}${STRING}(?=[^()]{1,100}\.toCharArray)`),
  after(
    ['jwt.sign(', 'jwt.verify(', 'jwt.encode(', 'jwt.decode('],
    String.raw`[\w.]{8,10}\((?:${ARGUMENT}|\{[^{}]{0,200}\},)${STRING}`,
  ),
  after(
    ['.fill(', '.type(', '.send_keys(', '.sendKeys('],
    String.raw`\.\w{4,9}\((?:(?<=passw[^;\n]{0,40})|${QUOTE}[^,()]{0,40}passw[^,()]{0,40},)${STRING}`,
  ),
  after(
    ['btoa(', 'Buffer.from(', 'b64encode('],
    String.raw`(?<=Basic[^;]{1,24})[\w.]{4,11}\(b?${QUOTE}[\w.@-]{1,64}:`,
  ),
  after(['fill_in '], String.raw`fill_in [^,]{0,24}passw[^,]{0,24}, with: (?=${QUOTE})`),
  after(['type='], String.raw`type=${QUOTE}password${QUOTE}[^<>]{0,120}? value=(?=${QUOTE})`),
  after(['send '], String.raw`send(?<=expect [^;]{0,24}assword[^;]{0,24}send) (?:-- )?${QUOTE}`),
  after(['identified by'], String.raw`identified by (?=${QUOTE}|[^ ]{1,64};|\w{0,64}\d)`),
  valueAfter({
    keywords: ['identified ', 'password '],
    before: new RegExp(
      String.raw`(?:(?<=(?:${QUOTE}|user \w{1,40}) )identified (?:with \w{1,40} )?by|(?<=(?:with|login|encrypted|(?:user|role) \w{1,40}) )password|password for [^\0- ]{1,100} ${EQUALS}) (?=${QUOTE})`,
      'iy',
    ),
    look: 'words',
  }),
  keyArguments,
];
