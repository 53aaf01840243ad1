import { type Detector, spansAt } from '../detector';
import { BLANK, COLOUR, type Character, EQUALS, QUOTE, endOfRun, isBase64 } from '../escaped-text';
import { headsIn } from '../literal-value';

const NAMES = [
  { kind: 'aws-secret-key', name: 'secret[_ -]?access[_ -]?key|aws[_-]?secret[_-]?key', shortest: 40 },
  { kind: 'aws-session-token', name: 'session[_-]?token|(?:aws_|x-amz-)security[_-]token', shortest: 40 },
  {
    kind: 'azure-key',
    name: `AccountKey|SharedAccessKey|(?<=[?&;]|u0026)sig(?=${EQUALS})`,
    shortest: 40,
  },
  { kind: 'npm-token', name: '_authToken', shortest: 20 },
];

const SEPARATOR = String.raw`(?:[:=>\]]|\\+u003[de]|${BLANK}|${QUOTE}|${COLOUR}|\[None\])`;
const NAMED = new RegExp(`(?:${NAMES.map(({ name }) => `(${name})`).join('|')})${SEPARATOR}{1,32}`, 'gi');

function isEncoded(character: Character): boolean {
  return isBase64(character) || /[%_-]/.test(character.value);
}

/** Keys with no prefix of their own, known by the name they follow in env, ini, YAML, JSON or a URL. */
export const cloudSecrets: Detector = {
  cues: [
    ['(?:[Ss]ecret|SECRET)_', '(?:[Aa]ccess|ACCESS)'],
    ['[Ss]ecret-', '[Aa]ccess'],
    ['(?:aws|AWS)_'],
    ['(?:[Ss]ession|SESSION)_', '(?:[Tt]oken|TOKEN)'],
    ['(?:[Ss]ession|[Ss]ecurity)-', '[Tt]oken'],
    ['(?:Access ?|Account|Secret)K', 'ey'],
    ['(?:[Ss]ession|_auth)T', 'oken'],
    ['sig='],
    // Where an encoder has escaped `=`, the padding is the only rare character.
    [String.raw`sig\\+u003d[\w%]{40,130}%`, '3[Dd]'],
  ],
  find(text) {
    const headAt = headsIn(text, isEncoded);
    return spansAt(text, NAMED, (match, start) => {
      const named = NAMES.find((_, index) => match[index + 1] !== undefined);
      const head = headAt(start);
      // Without a letter it could be a JSON number; without a capital or a digit it is a name in code.
      const isKey = /[A-DF-Za-df-z]/.test(head) && /[A-Z0-9]/.test(head) && !/^[A-Z_]*$/.test(head);
      if (!named || head.length < named.shortest || !isKey) return undefined;
      return { start, end: endOfRun(text, start, isEncoded), kind: named.kind };
    });
  },
};
