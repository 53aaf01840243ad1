import type { Detector } from '../detector';
import { EQUALS, MARGIN, NEWLINE, QUOTE } from '../escaped-text';
import { valueAfter } from '../values/read-value';

const PAUSE = `(?: |${NEWLINE}${MARGIN})?`;
const ARGUMENT = String.raw`${PAUSE}(?:${QUOTE}(?:[^"'\\]|\\+/){0,200}${QUOTE}|[\w.$]{1,60}),`;
const STRING = `${PAUSE}(?=${QUOTE})`;

function after(keywords: string[], before: string): Detector {
  return valueAfter({ keywords, before: new RegExp(before, 'iy'), look: 'password' });
}

/** Passwords that code passes by position, after the user's name, and those of SQL statements. */
export const callArguments: Detector[] = [
  after(['auth'], String.raw`auth(?:enticate|entication)?(?: ?${EQUALS} ?|: )?[([]${ARGUMENT}${STRING}`),
  after(
    ['login(', 'credential', 'signin', 'bind_s(', 'basic('],
    String.raw`(?:login|credentials?|signin\w{0,24}|bind_s|basic)\(${ARGUMENT}${STRING}`,
  ),
  after(
    ['getConnection(', 'PDO(', 'mysqli', 'sql_connect(', 'Sequelize('],
    String.raw`\w{3,16}\(${ARGUMENT}${ARGUMENT}${STRING}`,
  ),
  after(['PlainAuth('], String.raw`PlainAuth\(${ARGUMENT}${ARGUMENT}${STRING}`),
  after(
    ['jwt.sign(', 'jwt.verify(', 'jwt.encode(', 'jwt.decode(', 'createHmac('],
    String.raw`[\w.]{8,10}\((?:${ARGUMENT}|\{[^{}]{0,200}\},)${STRING}`,
  ),
  after(
    ['.fill(', ').type('],
    String.raw`\)?\.\w{4}\((?:(?<=passw[^;\n]{0,40})|${QUOTE}[^,()]{0,40}passw[^,()]{0,40},)${STRING}`,
  ),
  after(
    ['btoa(', 'Buffer.from(', 'b64encode('],
    String.raw`(?<=Basic[^;]{1,24})[\w.]{4,11}\(b?${QUOTE}[\w.@-]{1,64}:`,
  ),
  after(['password for '], String.raw`password for [^\0- ]{1,100} ${EQUALS} (?=${QUOTE})`),
  after(['identified by'], 'identified by (?!password )'),
  valueAfter({
    keywords: ['identified ', 'password '],
    before: new RegExp(
      String.raw`(?:(?<=(?:${QUOTE}|user \w{1,40}) )identified (?:with \w{1,40} )?by|(?<=(?:with|login|encrypted|(?:user|role) \w{1,40}) )password) (?=${QUOTE})`,
      'iy',
    ),
    look: 'words',
  }),
];
