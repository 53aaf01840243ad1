import type { Detector } from '../detector';
import { BLANK, COLOUR, type Character, EQUALS, QUOTE, isBase64, skip } from '../escaped-text';
import { runAt, spanOf, valueAfter } from '../values/read-value';
import { looksSecret } from '../values/secret-look';

const SEPARATOR = String.raw`(?:[:=>\]]|\\+u003[de]|${BLANK}|${QUOTE}|${COLOUR}|\[None\])`;
const IN_QUERY = '(?<=[?&;]|u0026)';

function isEncoded(character: Character): boolean {
  return isBase64(character) || /[%_-]/.test(character.value);
}

function named(kind: string, keywords: string[], name: string, shortest: number): Detector {
  const before = new RegExp(`(?:${name})${SEPARATOR}{1,32}`, 'iy');
  return {
    keywords,
    read(text, at) {
      const start = skip(text, at, before);
      if (start === at) return undefined;
      const value = runAt(text, start, isEncoded);
      // Without a letter other than `e` it could be a JSON number.
      const isKey = value.head.length >= shortest && /[A-DF-Za-df-z]/.test(value.head);
      return isKey && looksSecret(value.head, 'random') ? spanOf(value, kind) : undefined;
    },
  };
}

/** Keys with no prefix of their own, known by the name they follow in env, ini, YAML, JSON or a URL. */
export const cloudSecrets: Detector[] = [
  named('aws-secret-key', ['secret'], 'secret[_ -]?access[_ -]?key|(?<=aws[_-]?)secret[_-]?key', 40),
  named(
    'aws-session-token',
    ['session_tok', 'session-tok', 'sessionTok', 'security_tok', 'security-tok'],
    '(?:session[_-]?|(?<=aws_|x-amz-)security[_-])token',
    40,
  ),
  named(
    'azure-key',
    ['tKey', 'sKey', 'sig=', 'sig\\'],
    `(?<=Accoun|SharedAcces)[ts]Key|${IN_QUERY}sig(?=${EQUALS})`,
    40,
  ),
  named('azure-key', ['code='], String.raw`(?<=azurewebsites\.net[\w/\\-]{1,100}\?)code`, 40),
  named('secret', ['appid='], `${IN_QUERY}appid(?==[0-9a-f]{32})`, 32),
  // These services take the key as a part of the path.
  valueAfter({
    keywords: ['infura.io', 'alchemy.com', 'rtmp.youtube', 'twitch.tv'],
    before: /[\w.]{9,16}\\*\/(?:v\d|live2|app)\\*\//y,
    look: 'token',
    kind: 'secret',
    accepts: ({ value }) => /[_-]/.test(value),
  }),
  named('npm-token', ['_authToken'], '_authToken', 20),
  named(
    'url-signature',
    ['signature=', 'signature\\u'],
    `(?:${IN_QUERY}|(?<=X-(?:Amz|Goog)-))Signature(?=${EQUALS})`,
    24,
  ),
];
