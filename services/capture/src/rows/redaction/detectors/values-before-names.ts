import type { Detector } from '../detector';
import { QUOTE, matchAt, skip } from '../escaped-text';
import { spanOf, valueAt } from '../values/read-value';
import { looksSecret } from '../values/secret-look';
import { classOf } from '../values/secret-names';

const PAUSE = String.raw`(?:\s|\\+[nrt]){0,40}`;
const VALUE = new RegExp(
  String.raw`(?:(?<=\{${PAUSE}${QUOTE})[Vv]alue${QUOTE}: ?|(?<=set|add)Value\()(?=\\*")`,
  'y',
);
const NAME = new RegExp(
  String.raw`${QUOTE},${PAUSE}(?:${QUOTE}(?:[Nn]ame|[Kk]ey)${QUOTE}|forHTTPHeaderField): ?${QUOTE}([\w.-]{3,64})${QUOTE}`,
  'y',
);
const LOOKS = { password: 'words', token: 'token', unclear: 'random' } as const;

/** `{"value": "…", "name": "DB_PASSWORD"}`, and a header set in Swift. */
export const valuesBeforeNames: Detector = {
  keywords: ['value"', 'value\\', 'value('],
  read(text, at) {
    const start = skip(text, at, VALUE);
    const value = start > at ? valueAt(text, start) : undefined;
    if (!value) return undefined;
    const nameClass = classOf(matchAt(text, value.end(), NAME)?.[1] ?? '');
    return nameClass && looksSecret(value.head, LOOKS[nameClass]) ? spanOf(value, 'secret') : undefined;
  },
};
