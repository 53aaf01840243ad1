import type { Detector } from '../detector';
import { matchAt } from '../escaped-text';
import { looksSecret } from '../values/secret-look';
import { classOf } from '../values/secret-names';

const MEMBER =
  /[a-z_]{3,8}(?=\\+": ?\d)(?<=(?<!\\)(\\|\\{3}|\\{7})"([\w.-]{3,64}))\1": ?(\d{4,15})(?=[,} ]|\\+[nr])/iy;

/** `{"password": 482913}` in JSON text within a string. The marker gets quotes, so that the text stays JSON. */
export const jsonNumbers: Detector = {
  keywords: ['password\\', 'passwd\\', 'passcode\\', 'pwd\\', '_pin\\'],
  read(text, at) {
    const match = matchAt(text, at, MEMBER);
    if (!match) return undefined;
    const [whole, backslashes, name = '', digits = ''] = match;
    if (classOf(name) !== 'password' || !looksSecret(digits, 'words')) return undefined;
    const end = at + whole.length;
    return [{ start: end - digits.length, end, kind: 'secret', quote: `${backslashes}"` }];
  },
};
