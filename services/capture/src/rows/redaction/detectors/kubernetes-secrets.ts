import type { Detector, SecretSpan } from '../detector';
import { LINE_BREAK, MARGIN, NEWLINE, QUOTE, matchAt, skip } from '../escaped-text';
import { valueAt } from '../values/read-value';
import { looksSecret } from '../values/secret-look';

const NEXT_ENTRY = String.raw`,?(?:${LINE_BREAK}${MARGIN}| )?`;
const DATA = new RegExp(
  String.raw`(?:(?<=string)D|(?<!\w)d|(?<=\\[nt])d)ata${QUOTE}?:(?: ?\{|(?=${LINE_BREAK}))`,
  'y',
);
const ENTRY = new RegExp(
  String.raw`${NEXT_ENTRY}${QUOTE}?(?!(?:kind|type|apiVersion|metadata|immutable|data|stringData)\b[^\w.-])[\w.-]{1,100}${QUOTE}?: ?(?:[|>]-?${NEWLINE}${MARGIN})?(?![\d.eE+-]+(?:[,}\s]|\\+n)|[[{]|true|false|null)`,
  'y',
);
const CLOSING_QUOTE = new RegExp(QUOTE, 'y');
/** How far from its data a manifest says what it is. */
const [BEFORE, AFTER] = [1500, 16_000];
const KIND = `kind${QUOTE}?: ?${QUOTE}?`;
/** `kubectl get` prints the kind after the data, and people write it before. */
const IN_SECRET = new RegExp(
  String.raw`(?=(?:(?!${KIND}|---|[Dd]ata\W)[^]){0,${AFTER}}(?:data\W(?:(?!${KIND}|---|[Dd]ata\W)[^]){0,1000})?${KIND}Secret\b)|(?<=${KIND}Secret\b(?:(?!${KIND}|---)[^]){0,${BEFORE}})`,
  'y',
);
const BASE64 = /^(?:[A-Za-z0-9+/]{4}){1,64}(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/;
const MOST_ENTRIES = 200;
const LONG = 100;

function isInSecret(text: string, at: number): boolean {
  // Many records have a member named `data`, and the plain search is far quicker than the pattern.
  const isNear = text.slice(Math.max(0, at - BEFORE), at + AFTER).includes('Secret');
  return isNear && matchAt(text, at, ENTRY) !== null && matchAt(text, at, IN_SECRET) !== null;
}

/** The values of a Secret, whatever their names. */
export const kubernetesSecrets: Detector = {
  keywords: ['data:', 'data"', 'data\\'],
  read(text, from) {
    let at = skip(text, from, DATA);
    if (at === from || !isInSecret(text, at)) return undefined;
    const isEncoded = text[from] === 'd';
    const spans: SecretSpan[] = [];
    for (let count = 0; count < MOST_ENTRIES; count++) {
      const start = skip(text, at, ENTRY);
      const value = start > at ? valueAt(text, start) : undefined;
      if (!value?.head || value.head.includes('data:')) break;
      const { head } = value;
      const isSecret = isEncoded
        ? (BASE64.test(head) || head.length > LONG) && head.length >= 8 && looksSecret(head, 'password')
        : looksSecret(head, 'token');
      // A long value that stays is not read to its end, which keeps time linear.
      if (!isSecret && head.length > LONG) break;
      const end = value.end();
      if (isSecret) spans.push({ start: value.start, end, kind: 'secret' });
      at = value.isQuoted ? skip(text, end, CLOSING_QUOTE) : end;
    }
    return spans;
  },
};
