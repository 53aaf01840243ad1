import { type Detector, spansAt } from '../detector';
import { BLANK, COLOUR, type Character, EQUALS, QUOTE, endOfRun, isBase64, skip } from '../escaped-text';
import { endOfLine, headsIn, isPlaceholder, looksGenerated } from '../literal-value';

const PADDING = String.raw`(?:${BLANK}|${QUOTE}|${COLOUR}|[[\]\x60]){0,8}`;
// The second form is a list of headers: {"name": "Authorization", "value": "…"}.
const SEPARATOR = String.raw`(?:${EQUALS}(?:>|\\+u003e)?|:|,${PADDING}value${PADDING}:|,)`;
const HEADER = new RegExp(`(?:authorization|api-key)${PADDING}(${SEPARATOR})${PADDING}`, 'gi');
const SCHEME = /(?:Bearer|Basic|Token|Bot|Api-?Key|Key|Negotiate|NTLM|SSWS|DPoP|OAuth|SharedKey|AWS) {1,8}/iy;
const SCHEME_WITH_PARAMETERS = new RegExp(
  String.raw`(?:Digest|OAuth|Token|Signature|Hawk|AWS4-HMAC-SHA256) (?=\w{1,32}${EQUALS}(?!${EQUALS}))`,
  'iy',
);
const PROSE = /^(?:[A-Z]?[a-z]{1,14}|[A-Z_]+|[a-z]+(?:[_-][a-z]+)+)[.:]*$|^.{0,3}$/;

function isCredential(character: Character): boolean {
  return isBase64(character) || /[_.~:%|!-]/.test(character.value);
}

export const authorizationHeaders: Detector = {
  cues: [
    ['[Aa]uthoriz', 'ation'],
    ['AUTHORI', 'ZATION'],
    ['(?:[Aa]pi|API)-', '(?:[Kk]ey|KEY)'],
  ],
  find(text) {
    const headAt = headsIn(text, isCredential);
    return spansAt(text, HEADER, (match, value) => {
      const kind = 'authorization';
      const parameters = skip(text, value, SCHEME_WITH_PARAMETERS);
      if (parameters > value) return { start: parameters, end: endOfLine(text, parameters), kind };

      const start = skip(text, value, SCHEME);
      const head = headAt(start);
      const isSecret = start > value ? !PROSE.test(head) : match[1] !== ',' && looksGenerated(head);
      if (!isSecret || isPlaceholder(head) || head.startsWith(':')) return undefined;
      return { start, end: endOfRun(text, start, isCredential), kind };
    });
  },
};
