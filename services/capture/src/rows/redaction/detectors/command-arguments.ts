import type { Detector } from '../detector';
import {
  type Character,
  EQUALS,
  LESS,
  LINE_BREAK,
  MARGIN,
  NEWLINE,
  QUOTE,
  WORD_START,
  GREATER,
  matchAt,
  skip,
} from '../escaped-text';
import { isUnquoted, spanOf, valueAfter, valueAt } from '../values/read-value';
import { type ValueShape, looksSecret } from '../values/secret-look';

/** One character of a command. A backslash continues it on the next line, and the next JSON member ends it. */
const IN_COMMAND = String.raw`(?:[^\\\n|;&"]|"(?!:)|&(?!&)|\\+[^\\nr]|(?:\\{3}|\\{6}|\\{12})(?:r\\+)?n)`;
/** Between two words of a command, or of a list of arguments. */
const SPACE = String.raw`(?: {1,8}|${QUOTE}, ?(?=${QUOTE}))`;
const ARGUMENT = String.raw`(?:[^\0- \\|;&]|\\+[^\\nr]){1,200}`;
const USER = String.raw`${QUOTE}?(?:[\w.@\${}+-]|\\*/){0,100}`;

function flag(names: string): string {
  return String.raw`(?<=[ "'])(?:${names})(?:${EQUALS}|${SPACE})`;
}

/** From a program's name to the place of its secret. The search ends at the name's next use, so time is linear. */
function program(
  names: string[],
  place: string,
  look: ValueShape = 'words',
  accepts?: (next: Character) => boolean,
): Detector {
  const name = `(?:${names.join('|')})`;
  const before = String.raw`${WORD_START}${name}(?=[\w.-]{0,16}(?: |${QUOTE},))(?:(?!${name})${IN_COMMAND}){0,600}?(?:${place})`;
  return valueAfter({ keywords: names, before: new RegExp(before, 'y'), look, accepts });
}

const STORES_SECRET = String.raw`(?:-stdin|--with-token|--passphrase-fd|--stdin|sudo -\w{0,3}S|secrets?[ :](?:set|put|create|add|import|versions add)|create[ -]secret|op signin|env add|secret-tool store|pass insert|keyring set|kubeseal|vault (?:kv put|write|login|encrypt_string)|cryptsetup|kinit|passwd|\w login\b)`;
/** Printed text is secret if it is piped into such a command, or written to a file named like a secret. */
const SECRET_FILE = String.raw`(?:[\w.~-]|\\*/){0,100}?(?:password|passwd|_pass|secret|token|api[_.-]?key)(?:\.txt)?(?![\w./-])`;
const DESTINATION = String.raw`(?:\|(?!\|)(?:(?!echo|printf|grep)(?:${IN_COMMAND}|\|(?!\|))){0,200}?${STORES_SECRET}|${GREATER} ?${SECRET_FILE})`;
const PRINT = new RegExp(
  String.raw`${WORD_START}(?:echo(?: -[ne]{1,2})?|printf(?: ${QUOTE}?%s(?:\\+n)?${QUOTE}?)?) (?=(?:(?!echo|printf)[^|]){4,600}${DESTINATION})`,
  'y',
);
const THEN_DESTINATION = new RegExp(String.raw`${QUOTE}? ?(?:\\+n {0,16})?${DESTINATION}`, 'y');
const LAST_NEWLINE = /\\+n/y;
const ACCOUNT = new RegExp(String.raw`${QUOTE}?[\w.-]{1,32}:(?=[^|]{1,200}\| ?(?:sudo )?chpasswd)`, 'y');

/** `echo … | docker login --password-stdin` */
const pipedText: Detector = {
  keywords: ['echo ', 'printf '],
  read(text, at) {
    const argument = skip(text, at, PRINT);
    if (argument === at) return undefined;
    const value = valueAt(text, skip(text, argument, ACCOUNT));
    if (!value || !looksSecret(value.head, 'words')) return undefined;
    // `NAME=value` is judged by its name.
    if (/^[A-Za-z_]+=[^=]/.test(value.head)) return undefined;
    const end = value.end();
    // A long value is taken as it is, since reading it again at each keyword would not be linear.
    return end - value.start > 600 || matchAt(text, skip(text, end, LAST_NEWLINE), THEN_DESTINATION)
      ? spanOf(value, 'secret')
      : undefined;
  },
};

const isPasswordInAddress = (next: Character): boolean => isUnquoted(next) && next.value !== '@';

/** Secrets that a program takes by position, or after a flag that does not say what it is. */
export const commandArguments: Detector[] = [
  program(
    ['curl', 'etcdctl'],
    String.raw`(?:${flag('-[a-zA-Z]{0,5}[uU]|--(?:proxy-)?user')}| -u)${USER}:(?!${QUOTE}[ ,\]}])`,
  ),
  program(
    ['curl'],
    String.raw`${flag('-u|--user')}${QUOTE}?(?=[\w-]{16,200}:[Xx]?(?:[ \\]|${QUOTE}))`,
    'random',
    (next) => /[_-]/.test(next.value),
  ),
  valueAfter({
    keywords: [' -a ', 's auth ', '--auth', '--basic-auth', '-creds', '--login'],
    before: new RegExp(
      `(?:(?<=${WORD_START}(?:https?|xh|ab)(?: [^|;]{0,120})?) -[aA]|(?<=stat)s auth|--(?:basic-)?auth|-creds|--login)[ =]${USER}:`,
      'y',
    ),
    look: 'phrase',
  }),
  program(['mysql', 'mariadb', '7za', 'unrar'], String.raw`(?<=[ "'])-p(?! |rint|${QUOTE}[,\]])`),
  valueAfter({ keywords: ['7z '], before: /7z [axet] [\w ./-]{0,200}?(?<= )-p(?! )/y, look: 'words' }),
  program(['mysqladmin'], ' password '),
  program(['sshpass'], String.raw`(?<=sshpass )-p ?`),
  program(['useradd', 'mongo', 'cqlsh', 'rabbitmqadmin', 'twine', 'jarsigner'], flag('-p'), 'phrase'),
  // In any program, `-p` straight after the user is the password, unless it is a port or a setting.
  valueAfter({
    keywords: [' -p '],
    before: new RegExp(
      String.raw`(?<= (?:-u|--user(?:name)?) ${ARGUMENT})(?<!journalctl [^|;&]{0,80}) -p (?![\d.]+:|\w+=\w)`,
      'iy',
    ),
    look: 'phrase',
  }),
  valueAfter({
    keywords: [' -p '],
    before: /(?<!(?:mkdir|cp|git|cargo|compose|tsc|claude)(?: [^|;&]{0,80})?) -p /iy,
    look: 'unmistakable',
  }),
  program(['signtool', 'xfreerdp', 'cmdkey'], String.raw` \\*/(?:p|pass)[: ]`),
  program(['net use'], String.raw` \\*/user:[^ ]{1,100} (?!\\*/)`, 'phrase'),
  program(['snmpwalk', 'snmpget'], flag('-c|-A|-X'), 'phrase'),
  program(['nmcli'], ' password '),
  program(['codecov', 'doctl', 'nuget'], flag('-t|-k'), 'random'),
  program(['login'], String.raw`(?=-p)(?<! -it? .{0,80})${flag('-p')}`, 'phrase'),
  program(['mosquitto_', 'sqlcmd', 'bcp', 'ipmitool', 'zip', 'unzip'], flag('-P')),
  program(['redis-cli', 'valkey-cli'], `${flag('-a')}| (?:AUTH|auth) (?:default )?`),
  program(['ldapsearch', 'ldapadd', 'ldapmodify', 'ldapdelete', 'ldapwhoami', 'ldappasswd'], flag('-w')),
  program(
    [
      'add-generic-password',
      'add-internet-password',
      'create-keychain',
      'unlock-keychain',
      'security import',
    ],
    flag('-w|-p|-P'),
  ),
  program(['ssh-keygen'], flag('-N|-P')),
  program(['openssl'], `${flag('-k|-K')}|[ '"]pass:| passwd(?: -\\w{1,4})? `),
  program(['smbclient', 'rpcclient'], `${flag('-U|--user')}${QUOTE}?[^ %]{1,100}%`),
  program(['lftp'], `${flag('-u')}${USER},`),
  program(
    ['htpasswd', 'mosquitto_passwd'],
    String.raw` -[a-zA-Z]{0,4}b[a-zA-Z]{0,4}(?: ${ARGUMENT}){1,4}? (?=${ARGUMENT}(?: ?[|;&>]|${NEWLINE}|\\*"|$))`,
  ),
  program(['rabbitmqctl'], ` (?:add_user|change_password) ${ARGUMENT} `),
  program(
    ['net user', 'wpa_passphrase', 'cf auth', 'http-basic'],
    String.raw`(?<=user|phrase|auth|basic\.[\w-]{1,40}) ${ARGUMENT} `,
    'phrase',
  ),
  program(['alias set', 'host add'], String.raw` https?:${ARGUMENT} ${ARGUMENT} `, 'phrase'),
  program(
    ['vault login', 'operator unseal', 'add-authtoken', 'service install'],
    '(?<=login|unseal|token|install) ',
    'token',
  ),
  program(['ConvertTo-SecureString'], `(?<=SecureString) (?:-String |-AsPlainText |-Force ){0,3}`),
  program(['sqlplus', 'expdp', 'impdp'], String.raw`[ "']\w{1,30}\\*/`, 'phrase', isPasswordInAddress),
  valueAfter({
    keywords: [':thin:'],
    before: /:thin:\w{1,30}\\*\//y,
    look: 'phrase',
    accepts: isPasswordInAddress,
  }),
  program(
    ['secret set', 'secrets set', 'secret create', 'secrets create'],
    flag('-b|--body|--value|--secret-string'),
    'phrase',
  ),
  program(
    ['secrets set', 'config set --secret'],
    String.raw`(?<=set|--secret) ${QUOTE}?[\w:.-]{1,80}${QUOTE}? `,
    'password',
  ),
  program(
    ['put-parameter'],
    `(?=${IN_COMMAND}{0,300}SecureString)${flag('--value')}|SecureString${IN_COMMAND}{0,200}?${flag('--value')}`,
    'phrase',
  ),
  program(['encrypt_string'], `(?<=encrypt_string) (?=${QUOTE})`),
  valueAfter({
    keywords: ['--from-literal'],
    before: new RegExp(
      String.raw`--from-literal(?<=create secret[^|;]{0,600})(?:${EQUALS}| )${QUOTE}?[\w.-]{1,80}${EQUALS}`,
      'y',
    ),
    look: 'token',
    kind: 'secret',
  }),
  // Encoded by hand, for a Kubernetes Secret or a header.
  valueAfter({
    keywords: ['echo -n '],
    before: new RegExp(String.raw`echo -n (?=[^ |]{8,200} ?\| ?base64(?! -))(?:${USER}:)?`, 'y'),
    look: 'unmistakable',
  }),
  // What a command prints when it makes or decodes a secret.
  valueAfter({
    keywords: ['openssl rand', 'base64 -d', 'base64 --d'],
    before: new RegExp(
      String.raw`(?:openssl rand [\w -]{1,20}|base64(?<=secret [^|]{1,200}\| ?base64) -[-a-z]{1,7})${LINE_BREAK}${MARGIN}(?=[^ \\"]{1,200}(?:${NEWLINE}|\\*"|$))`,
      'y',
    ),
    look: 'token',
    kind: 'secret',
  }),
  pipedText,
  // The same, with a here-document or a here-string.
  valueAfter({
    keywords: ['cat <<'],
    before: new RegExp(
      String.raw`cat <<-? ?${QUOTE}?\w{1,16}${QUOTE}? ?${DESTINATION}${IN_COMMAND}{0,120}?${LINE_BREAK}${MARGIN}(?![\w.-]{1,64}[:=])`,
      'y',
    ),
    look: 'password',
    kind: 'secret',
  }),
  valueAfter({
    keywords: [' <<'],
    before: new RegExp(
      String.raw` <<(?<=${STORES_SECRET}(?:[^|;\\]|\\+/){0,120})(?:${LESS} ?|-? ?${QUOTE}?\w{1,16}${QUOTE}?${LINE_BREAK}${MARGIN})`,
      'y',
    ),
    look: 'password',
    kind: 'secret',
  }),
];
